// Moves all that belongs to some functions from one cubin into another that has the same functions.
#pragma once

#include "base/list.h"

// Some lines of the target's PTX, and how many stand in their place in the donor's.
typedef struct {
    size_t after; // how many come before them
    size_t old_count, new_count;
} LineChange;

typedef VEC(LineChange) LineChanges;

// Empty if the donor's functions have other sections or symbols than the target's, or hold something unknown.
// `lines`, in the order of the file, count only with line information.
Bytes graft(Bytes target, Bytes donor, StrList functions, LineChanges lines);
