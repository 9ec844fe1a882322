// Where a cubin has its data, which is built into its code.
#pragma once

#include "base/list.h"

// Whether code from `part` would find its data, and the functions that it calls, at the same places in
// `whole`. The variables in `unused` do not count.
bool addresses_agree(Bytes whole, Bytes part, StrList unused);

// The slots of constant bank 4, through which code reaches global variables, `printf` and the like.
typedef struct {
    StrList names;
    StrList first_callers; // for each function among them, the caller that ptxas came to first
} Slots;

Slots slots_of(Bytes file);

// Whether the cubin names a function's variable with a number that counts the statements before it in the
// file. CUDA 12.0 does so for shared memory, and later releases for constants.
bool numbers_variables(Bytes cubin);
