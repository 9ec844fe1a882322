// Runs of one command on two sides, your code and another version, in pairs.
#pragma once

#include "inspect/timing/statistics.h"

typedef struct {
    KernelTimes times;
    Bytes output;
    int status;
} SideRun;

typedef struct {
    SideRun other, yours;
} RunPair;

typedef VEC(RunPair) RunPairs;

// One shape of a kernel, launch with launch, as far as both sides have launches. Where the sides differ in
// their shapes, all of the kernel's launches together.
typedef struct {
    KernelTime kernel; // as in one of the runs
    bool is_total;
    // The median over the runs, of the mean launch or of the total; 0 if that side never launched it.
    double other, yours;
    size_t other_launches, your_launches; // the same
    TimeRatio ratio;                      // yours over the other's
    TimeRatio whole;                      // the same, over all shapes of an edited kernel
    bool is_edited;
    const char *result; // of its verification, or NULL
} KernelComparison;

typedef VEC(KernelComparison) KernelComparisons;

// `edited` holds symbols. Those kernels come first.
KernelComparisons kernels_compare(RunPairs pairs, StrList edited);
// Fails, and names them, if edited kernels gain less than `least`. A gain that is within noise is none.
bool kernels_check_speedup(KernelComparisons kernels, double least);
