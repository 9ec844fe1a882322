// One version of a kernel, with all that it reaches.
#pragma once

#include "inspect/verify/images.h"
#include "inspect/verify/stores.h"

typedef struct {
    const char *name;
    size_t size;
    Bytes initial; // empty if that is zeros
    const char *declaration;
} KernelVariable;

typedef VEC(KernelVariable) KernelVariables;

typedef struct {
    const char *symbol;
    UnitImages images; // its own first, then those that its relocatable code needs
    PtxItems reached;
    StrList parameters;           // the size of each, and 'f' or 'i' if PTX says which it is
    KernelVariables variables;    // that it reaches
    const FunctionUsage *usage;   // of its own machine code
    const char *text, *canonical; // hashes of the PTX that it reaches: as written, and without serial numbers
    const char *why_not;          // it cannot be replayed
} KernelCode;

// `side` has all the images of its side, and may hold NULL.
bool kernel_code_read(UnitImages side, UnitImage *image, const char *symbol, KernelCode *code);
// Also those that the kernel does not reach.
KernelVariables kernel_module_variables(const KernelCode *code);
const KernelVariable *variables_find(KernelVariables variables, const char *name);
bool variable_has_initial_value(const KernelVariable *variable, Bytes value);
bool parameters_agree(StrList a, StrList b);
