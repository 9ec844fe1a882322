// Repeated measurements, and whether two versions differ in them. Times are in nanoseconds.
#pragma once

#include "base/vec.h"

enum { FEWEST_PAIRS = 3 };

typedef VEC(double) Samples;

void samples_sort(Samples *samples);
// Of sorted samples, at least one; between two of them it is interpolated. The median is at 0.5.
double samples_quantile(Samples sorted, double fraction);
// Half the distance between the quartiles, as a fraction of the median.
double samples_spread(Samples sorted);
// Sorts them. 0 if there are none.
double samples_median(Samples samples);

typedef enum { VERDICT_NOISE, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_UNPAIRED } Verdict;

typedef struct {
    double mean, low, high; // geometric, and its 99% interval
    Verdict verdict;
} TimeRatio;

// `logs` has the logarithm of yours over the other side's, for each pair of runs. `other` is that side's
// time.
TimeRatio time_ratio(Samples logs, double other);
