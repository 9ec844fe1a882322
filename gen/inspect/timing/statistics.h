// From launches to a time for each kernel. All times are in nanoseconds.
#pragma once

#include "inspect/timing/launches.h"

typedef VEC(double) Samples;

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

void samples_sort(Samples *samples);
// Of sorted samples, at least one; between two of them it is interpolated. The median is at 0.5.
double samples_quantile(Samples sorted, double fraction);
// As in KernelTime.
double samples_spread(Samples sorted);

// The largest total first.
KernelTimes kernel_times(Launches launches);
double kernel_times_total(KernelTimes times);
// Stands for its name, grid and block.
const char *kernel_time_key(const KernelTime *time) NEVER_NULL;
// The one with the name, grid and block of `like`, or NULL.
const KernelTime *kernel_times_find(KernelTimes times, const KernelTime *like);
// Those with `text` in the mangled or the demangled name; all if it is NULL.
KernelTimes kernel_times_filter(KernelTimes times, const char *text);

// Three digits and a unit, such as "12.3 µs". Pad it by text_columns.
const char *duration_text(double nanoseconds) NEVER_NULL;
