// The two sides of `cuninja diff`, from its operands.
#pragma once

#include "inspect/diff/kernels.h"

typedef struct {
    const char *older, *newer; // their titles
    KernelDiffs kernels;
} BuildDiff;

// Each operand is a side or a binary. With one, the newer side is the present build; with none, the older is
// the previous build. The query's kernel, target and architecture narrow the rows.
bool diff_gather(const Query *query, StrList operands, BuildDiff *diff);
// Reads a side's cubin.
bool image_of_cubin(const SideCubin *cubin, CodeImage **image);
