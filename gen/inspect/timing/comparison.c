#include "inspect/timing/comparison.h"

#include "base/map.h"

#include <math.h>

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
    KernelComparison result = {*kernel, samples_median(compilers), samples_median(edited),
                               .is_edited = is_edited};
    const TimeRatio ratio = time_ratio(logs, result.compilers);
    result.ratio = ratio.mean;
    result.low = ratio.low;
    result.high = ratio.high;
    result.verdict = ratio.verdict;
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
