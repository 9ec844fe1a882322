// The kernels that a binary holds more than once. Without relocatable code, each object has its own copy of a
// template's or a header's kernel, and no linker folds them.
#pragma once

#include "inspect/report/rows.h"

typedef struct {
    const char *binary, *arch, *name;
    StrList sources;
    size_t extra_bytes; // of all copies but the largest
} RepeatedKernel;

typedef VEC(RepeatedKernel) RepeatedKernels;

// By binary, the largest first. Only those of the `shown` rows, which get their `repeated_in`. The binaries
// themselves tell which objects they have taken.
RepeatedKernels repeats_find(ReportRows shown, ReportRows all, StrList binaries);
// Empty if there are none.
const char *repeats_table(RepeatedKernels repeats, size_t width);
