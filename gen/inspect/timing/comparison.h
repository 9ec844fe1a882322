// Runs of one command on two sides, the compiler's code and the edited, in pairs.
#pragma once

#include "inspect/timing/statistics.h"

typedef struct {
    KernelTimes times;
    const char *output;
    int status;
} SideRun;

typedef struct {
    SideRun compilers, edited;
} RunPair;

typedef VEC(RunPair) RunPairs;

typedef struct {
    KernelTime kernel;        // as in one of the runs
    double compilers, edited; // the medians of the runs' medians; 0 if that side never launched it
    double ratio, low, high;  // edited over compiler's, and its 99% interval
    Verdict verdict;
    bool is_edited;
} KernelComparison;

typedef VEC(KernelComparison) KernelComparisons;

// `edited` holds symbols. Those kernels come first.
KernelComparisons kernels_compare(RunPairs pairs, StrList edited);

typedef struct {
    size_t line;                    // the first that differs, from 1; or 0
    const char *compilers, *edited; // NULL past the end
    size_t varying;                 // lines that differ between runs of one side, and so say nothing
} OutputComparison;

OutputComparison outputs_compare(RunPairs pairs);
