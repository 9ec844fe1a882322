// What differs between two versions of a PTX file, and the least of each that ptxas needs to assemble that.
#pragma once

#include "splice/addresses.h"

typedef struct {
    StrList changed; // the functions that differ, and those that call them
    StrList reached; // those, and all that they call
    StrList unused;  // the variables and outside functions that none of them names
    size_t kernels, changed_kernels;
    size_t stubs; // how many other kernels stand in the texts, with empty bodies
    Bytes before, after;
} Excerpt;

// Both texts end with a NUL, and `slots` are those of the old one's cubin. Returns why there can be no
// excerpt, or NULL.
const char *excerpt_make(const char *before, const char *after, Slots slots, Excerpt *excerpt);
