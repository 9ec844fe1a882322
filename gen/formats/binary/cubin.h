// What the kernels of a cubin use.
#pragma once

#include "base/list.h"

typedef enum {
    USAGE_REGISTERS,
    USAGE_SPILL_STORES,
    USAGE_SPILL_LOADS,
    USAGE_STACK,
    USAGE_SHARED,
    USAGE_CONSTANT,
    USAGE_INSTRUCTIONS, // without the padding at the end
    USAGE_BYTES,        // of its code, with that
    USAGE_COUNT
} UsageFigure;

extern const char *const usage_keys[USAGE_COUNT];

bool usage_is_spill(size_t figure);

typedef struct {
    const char *name;
    bool is_kernel;
    size_t figures[USAGE_COUNT];
    StrList callees;
    const char *code; // a hash of its machine code
} FunctionUsage;

typedef struct {
    VEC(FunctionUsage) functions;
    // A cubin does not say how many bytes spill; it only tells when none do.
    bool may_spill;
} CubinUsage;

typedef enum { MADE_BY_PTXAS, MADE_BY_NVLINK } CubinMaker;

// The figures are those that the maker's -v would print.
CubinUsage cubin_usage(Bytes cubin, CubinMaker maker);
// "sm_90", "sm_100f"
const char *cubin_arch(Bytes cubin);
// Takes the spill figures from the output of ptxas -v.
void cubin_add_spills(CubinUsage *usage, const char *ptxas_output);
