#include "inspect/timing/comparison.h"

#include "base/map.h"

#include <math.h>

// Equal code differs by this much with its place in memory, and with the grain of the GPU's clock.
static const double SMALLEST_FRACTION = 0.01;
static const double SMALLEST_NANOSECONDS = 100;

// Student's t, two-sided at 99%. Past the table, the last value errs on the wide side.
static double t_value(size_t freedom)
{
    static const double values[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169,
                                    3.106,  3.055, 3.012, 2.977, 2.947, 2.921, 2.898, 2.878, 2.861, 2.845};
    return values[(freedom < COUNT(values) ? freedom : COUNT(values)) - 1];
}

static double median_of(Samples samples)
{
    samples_sort(&samples);
    return samples.count ? samples_quantile(samples, 0.5) : 0;
}

static void judge(KernelComparison *result, Samples logs)
{
    const double count = (double)logs.count;
    double mean = 0;
    double squares = 0;
    EACH (value, logs)
        mean += *value / count;
    EACH (value, logs)
        squares += (*value - mean) * (*value - mean);
    const double reach = t_value(logs.count - 1) * sqrt(squares / (count - 1) / count);
    result->ratio = exp(mean);
    result->low = exp(mean - reach);
    result->high = exp(mean + reach);
    const double change = fabs(result->ratio - 1);
    if (fabs(mean) <= reach || change < SMALLEST_FRACTION ||
        change * result->compilers < SMALLEST_NANOSECONDS)
        result->verdict = VERDICT_NOISE;
    else
        result->verdict = mean < 0 ? VERDICT_FASTER : VERDICT_SLOWER;
}

// The launches of one run share the GPU's clock rate and memory layout, so a run counts as one sample.
static KernelComparison compare_kernel(RunPairs pairs, const KernelTime *kernel, bool is_edited)
{
    Samples compilers = {0};
    Samples edited = {0};
    Samples logs = {0};
    EACH (pair, pairs) {
        const KernelTime *before = kernel_times_find(pair->compilers.times, kernel);
        const KernelTime *now = kernel_times_find(pair->edited.times, kernel);
        if (before)
            PUSH(&compilers, before->median);
        if (now)
            PUSH(&edited, now->median);
        if (before && now && before->median > 0 && now->median > 0)
            PUSH(&logs, log(now->median / before->median));
    }
    KernelComparison result = {*kernel, median_of(compilers), median_of(edited), .verdict = VERDICT_UNPAIRED,
                               .is_edited = is_edited};
    if (logs.count >= FEWEST_PAIRS)
        judge(&result, logs);
    return result;
}

KernelComparisons kernels_compare(RunPairs pairs, StrList edited)
{
    KernelTimes kernels = {0};
    Map seen = {0};
    EACH (pair, pairs) {
        EACH (time, pair->edited.times)
            if (map_add(&seen, kernel_time_key(time)))
                PUSH(&kernels, *time);
        EACH (time, pair->compilers.times)
            if (map_add(&seen, kernel_time_key(time)))
                PUSH(&kernels, *time);
    }
    KernelComparisons results = {0};
    EACH (kernel, kernels)
        if (list_has(edited, kernel->name))
            PUSH(&results, compare_kernel(pairs, kernel, true));
    EACH (kernel, kernels)
        if (!list_has(edited, kernel->name))
            PUSH(&results, compare_kernel(pairs, kernel, false));
    return results;
}

typedef VEC(Bytes) Outputs;

// Takes a line off each output. False if they do not agree on it.
static bool next_line(Outputs outputs, Bytes *line)
{
    bool agree = true;
    EACH (output, outputs) {
        const Bytes own = line_next(output);
        if (output > outputs.items && !bytes_equal(own, *line))
            agree = false;
        *line = own;
    }
    return agree;
}

static const char *line_text(Bytes line)
{
    return line.size ? str_copy(line.data, line.size - (line.data[line.size - 1] == '\n')) : NULL;
}

OutputComparison outputs_compare(RunPairs pairs)
{
    Outputs compilers = {0};
    Outputs edited = {0};
    EACH (pair, pairs) {
        PUSH(&compilers, bytes_of(pair->compilers.output));
        PUSH(&edited, bytes_of(pair->edited.output));
    }
    OutputComparison result = {0};
    if (!edited.count)
        return result;
    for (size_t number = 1; LAST(compilers).size || LAST(edited).size; number++) {
        Bytes before = {0};
        Bytes now = {0};
        const bool is_steady_before = next_line(compilers, &before);
        const bool is_steady_now = next_line(edited, &now);
        if (!is_steady_before || !is_steady_now)
            result.varying++;
        else if (!result.line && !bytes_equal(before, now))
            result = (OutputComparison){number, line_text(before), line_text(now), result.varying};
    }
    return result;
}
