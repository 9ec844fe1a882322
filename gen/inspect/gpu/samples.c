#include "inspect/gpu/samples.h"

#include <math.h>
#include <stdlib.h>

// Equal code differs by this much with its place in memory, and with the grain of the GPU's clock.
static const double SMALLEST_FRACTION = 0.01;
static const double SMALLEST_NANOSECONDS = 100;

static int by_value(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

void samples_sort(Samples *samples)
{
    if (samples->count)
        qsort(samples->items, samples->count, sizeof *samples->items, by_value);
}

double samples_quantile(Samples sorted, double fraction)
{
    const double position = fraction * (double)(sorted.count - 1);
    const size_t below = (size_t)position;
    if (below + 1 >= sorted.count)
        return LAST(sorted);
    return sorted.items[below] + (position - (double)below) * (sorted.items[below + 1] - sorted.items[below]);
}

double samples_spread(Samples sorted)
{
    const double median = samples_quantile(sorted, 0.5);
    if (median <= 0)
        return 0;
    return (samples_quantile(sorted, 0.75) - samples_quantile(sorted, 0.25)) / 2 / median;
}

double samples_median(Samples samples)
{
    samples_sort(&samples);
    return samples.count ? samples_quantile(samples, 0.5) : 0;
}

// Student's t, two-sided at 99%. Past the table, the last value errs on the wide side.
static double t_value(size_t freedom)
{
    static const double values[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169,
                                    3.106,  3.055, 3.012, 2.977, 2.947, 2.921, 2.898, 2.878, 2.861, 2.845};
    return values[(freedom < COUNT(values) ? freedom : COUNT(values)) - 1];
}

TimeRatio time_ratio(Samples logs, double other)
{
    if (logs.count < FEWEST_PAIRS)
        return (TimeRatio){.verdict = VERDICT_UNPAIRED};
    const double count = (double)logs.count;
    double mean = 0;
    double squares = 0;
    EACH (value, logs)
        mean += *value / count;
    EACH (value, logs)
        squares += (*value - mean) * (*value - mean);
    const double reach = t_value(logs.count - 1) * sqrt(squares / (count - 1) / count);
    TimeRatio ratio = {exp(mean), exp(mean - reach), exp(mean + reach), VERDICT_NOISE};
    const double change = fabs(ratio.mean - 1);
    if (fabs(mean) > reach && change >= SMALLEST_FRACTION && change * other >= SMALLEST_NANOSECONDS)
        ratio.verdict = mean < 0 ? VERDICT_FASTER : VERDICT_SLOWER;
    return ratio;
}
