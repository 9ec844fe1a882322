// From launches to a time for each kernel. All times are in nanoseconds.
#pragma once

#include "inspect/gpu/samples.h"
#include "inspect/timing/launches.h"

// The launches of one kernel with one grid and block.
typedef struct {
    const char *name; // mangled
    Dim3 grid, block;
    uint32_t registers;
    size_t launches;
    Samples durations; // sorted
    double median, total;
    double spread;  // half the distance between the quartiles, as a fraction of the median
    double earlier; // the median for other code, or 0
} KernelTime;

typedef VEC(KernelTime) KernelTimes;

// The largest total first.
KernelTimes kernel_times(Launches launches);
double kernel_times_total(KernelTimes times);
// Stands for its name, grid and block.
const char *kernel_time_key(const KernelTime *time) NEVER_NULL;
// The one with the name, grid and block of `like`, or NULL.
const KernelTime *kernel_times_find(KernelTimes times, const KernelTime *like);
// Those with `text` in the mangled or the demangled name; all if it is NULL.
KernelTimes kernel_times_filter(KernelTimes times, const char *text);
