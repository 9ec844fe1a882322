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
    Samples durations; // in the order of the launches
    double median, total;
    double spread;  // half the distance between the quartiles, as a fraction of the median
    double earlier; // the median for other code, or 0
} KernelTime;

typedef VEC(KernelTime) KernelTimes;

// The largest total first.
KernelTimes kernel_times(Launches launches);
double kernel_times_total(KernelTimes times);
// The time during which at least one kernel runs, on any GPU. Only the kernels in `counted` count.
double busy_time(Launches launches, KernelTimes counted);
// Stands for its name, grid and block.
const char *kernel_time_key(const KernelTime *time) NEVER_NULL;
// The one with the name, grid and block of `like`, or NULL.
const KernelTime *kernel_times_find(KernelTimes times, const KernelTime *like);
// Whether `text` is in the mangled or the demangled name, or is NULL.
bool kernel_fits_filter(const char *symbol, const char *text);
KernelTimes kernel_times_filter(KernelTimes times, const char *text);
