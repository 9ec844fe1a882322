// What differs between two versions of a PTX file, and the least of each that ptxas needs to assemble that.
#pragma once

#include "run/splice/graft.h"

typedef struct {
    StrList changed; // the functions that differ, and those that call them
    StrList reached; // those, and all that they call
    StrList unused;  // the variables and outside functions that none of them names
    size_t kernels, changed_kernels;
    size_t stubs; // how many other kernels stand in the texts, with empty bodies
    Bytes before, after;
    LineChanges lines;
} Excerpt;

// `cubin` was made of `before`. If it has line information, all that stays keeps its line. Returns why there
// can be no excerpt, or NULL.
const char *excerpt_make(const char *before, const char *after, Bytes cubin, Excerpt *excerpt);
