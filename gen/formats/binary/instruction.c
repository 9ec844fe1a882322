#include "formats/binary/instruction.h"

#include "formats/binary/nv_info.h"

#include <stdlib.h>
#include <string.h>

enum { OPCODE_MASK = 0xfff, FORM_SHIFT = 9, FORM_CONSTANT_SECOND = 5, FORM_CONSTANT_THIRD = 3 };
enum { LDC = 0xb82, LDCU = 0x7ac, ULDC = 0xab9, ULDC_INDEXED = 0xabb, BAR = 0xb1d };
enum { STL = 0x387, LDL = 0x983, STL_UNIFORM = 0x987 };

bool instructions_are_known(const char *arch)
{
    const unsigned long number = strtoul(arch + strcspn(arch, "0123456789"), NULL, 10);
    return number >= 70 && number <= 121;
}

Instruction instruction_at(Bytes code, size_t offset)
{
    return (Instruction){binary_number(code, offset, 8), binary_number(code, offset + 8, 8)};
}

static size_t access_size(Instruction instruction)
{
    static const size_t sizes[] = {1, 1, 2, 2, 4, 8, 16, 16};
    return sizes[instruction.high >> 9 & 7];
}

bool instruction_constant(Instruction instruction, ConstantOperand *operand)
{
    enum { BANK_AT = 54, BANK_MASK = 31, INDEX_AT = 24, ZERO_REGISTER = 0xff };
    const unsigned opcode = instruction.low & OPCODE_MASK;
    const unsigned form = opcode >> FORM_SHIFT;
    if ((form != FORM_CONSTANT_SECOND && form != FORM_CONSTANT_THIRD) || opcode == BAR)
        return false;
    const unsigned offset_at = opcode == LDCU ? 37 : 38;
    const bool is_load = opcode == LDC || opcode == LDCU || opcode == ULDC || opcode == ULDC_INDEXED;
    const bool has_index = (instruction.low >> INDEX_AT & ZERO_REGISTER) != ZERO_REGISTER;
    *operand = (ConstantOperand){.bank = instruction.low >> BANK_AT & BANK_MASK,
                                 .size = is_load ? access_size(instruction) : 4,
                                 .is_indexed = is_load && opcode != ULDC && has_index,
                                 .offset_bits = (UINT64_C(1) << BANK_AT) - (UINT64_C(1) << offset_at)};
    operand->offset = (instruction.low & operand->offset_bits) >> offset_at;
    return true;
}

bool instruction_index_source(Bytes code, size_t at, size_t *move_at)
{
    enum { MOV_NUMBER = 0x802, DESTINATION_AT = 2, INDEX_AT = 3, FARTHEST = 256 };
    const uint64_t index = binary_number(code, at + INDEX_AT, 1);
    for (size_t back = 1; back <= FARTHEST && back * INSTRUCTION_BYTES <= at; back++) {
        *move_at = at - back * INSTRUCTION_BYTES;
        const unsigned opcode = instruction_at(code, *move_at).low & OPCODE_MASK;
        // Stores, jumps and comparisons have a zero there, which is not R0.
        const bool names_index = binary_number(code, *move_at + DESTINATION_AT, 1) == index;
        if (names_index && (opcode == MOV_NUMBER || index))
            return opcode == MOV_NUMBER;
    }
    return false;
}

bool spills_marked(Bytes code, Bytes info, SpillBytes *spills)
{
    enum { MARK_SIZE = 2 * NV_WORD, MARK_SPILL = 1 };
    *spills = (SpillBytes){0};
    const NvAttributes attributes = nv_attributes(info);
    EACH (attribute, attributes) {
        if (attribute->id != NV_SPILL_ANNOTATIONS)
            continue;
        const Bytes marks = binary_slice(info, attribute->offset, attribute->size);
        for (size_t at = 0; at + MARK_SIZE <= marks.size; at += MARK_SIZE) {
            PUSH(&spills->offsets, binary_number(marks, at + NV_WORD, NV_WORD));
            const Instruction instruction = instruction_at(code, LAST(spills->offsets));
            const unsigned opcode = instruction.low & OPCODE_MASK;
            if (binary_number(marks, at, NV_WORD) != MARK_SPILL)
                return false;
            if (opcode == STL || opcode == STL_UNIFORM)
                spills->stores += access_size(instruction);
            else if (opcode == LDL)
                spills->loads += access_size(instruction);
            else
                return false;
        }
    }
    return true;
}
