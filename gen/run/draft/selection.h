// Which kernels NVVM must optimise again.
#pragma once

#include "run/draft/ir.h"

// A line for each kernel, which stands for it and for all that it reaches. The first is for the rest of the
// module.
StrList ir_digests(const IrModule *module);

typedef struct {
    const bool *keeps; // for ir_with_kernels
    StrList kernels;
    size_t total;
} KernelSelection;

// The kernels whose digests differ, and those that share a variable with them which NVVM may optimise. False
// if anything else differs, or a kernel has come or gone.
bool select_kernels(const IrModule *module, StrList digests, StrList earlier, KernelSelection *selection);
