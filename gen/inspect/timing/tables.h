// Times as text for people, and as JSON. With a `width` other than 0, names are shortened to fit it.
#pragma once

#include "base/json.h"
#include "inspect/timing/comparison.h"

// One program of a sweep.
typedef struct {
    const char *target;
    KernelTimes times;
    double time;       // for which the GPU is busy; the median of the runs
    const char *fault; // why it has no place, or NULL
} Contender;

typedef VEC(Contender) Contenders;

// The fastest first, and those with a fault last.
void contenders_rank(Contenders contenders);

// Shares are of `total`.
const char *times_table(KernelTimes times, double total, size_t width);
// `other` heads the column of that side.
const char *comparison_table(KernelComparisons comparisons, const char *other, size_t width);
const char *ranking_table(Contenders ranked, size_t width);

cJSON *times_json(KernelTimes times, double total);
cJSON *comparison_json(KernelComparisons comparisons);
cJSON *ranking_json(Contenders ranked);
