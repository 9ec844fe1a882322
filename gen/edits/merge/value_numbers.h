// Value numbering within one function. Where an edit leaves a register with its number, the edit computes the
// same expression in another way. Memory and control flow are left to dependence.h.
#pragma once

#include "edits/merge/dependence.h"

typedef enum {
    NUMBERING_EXACT,
    NUMBERING_ROUGH // blind to rounding, to fusing and to floating-point constants
} Numbering;

// By the symbols' indexes: the number of all that is written to it, or 0.
const uint64_t *value_numbers(const DependenceGraph *graph, Numbering numbering);
