// The few fields of machine instructions that cuninja reads, from sm_70 to sm_121.
#pragma once

#include "formats/binary/elf.h"

enum { INSTRUCTION_BYTES = 16 };

typedef struct {
    uint64_t low, high;
} Instruction;

// An operand such as c[0x3][0x20], or c[0x3][R2+0x20].
typedef struct {
    unsigned bank;
    size_t offset, size;
    bool is_indexed;
    uint64_t offset_bits; // in `low`
} ConstantOperand;

bool instructions_are_known(const char *arch);
Instruction instruction_at(Bytes code, size_t offset);
// True for each instruction that reads a constant bank, and for a few that only look so.
bool instruction_constant(Instruction instruction, ConstantOperand *operand);

// For an indexed operand at `at`: finds the MOV of a number into its register, which lies shortly before it.
// That number is the upper half of the MOV's `low`.
bool instruction_index_source(Bytes code, size_t at, size_t *move_at);

typedef struct {
    size_t stores, loads; // in bytes, as ptxas -v counts them
    VEC(size_t) offsets;  // of those instructions
} SpillBytes;

// By the marks that newer toolkits leave in the function's .nv.info section. False if one is not understood.
bool spills_marked(Bytes code, Bytes info, SpillBytes *spills);
