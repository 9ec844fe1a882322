#include "inspect/timing/comparison.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/map.h"
#include "formats/binary/demangle.h"

#include <math.h>

// Of one side in one pair.
typedef struct {
    double time;
    size_t launches, compared;
} Tally;

typedef enum { ONE_SHAPE, EACH_SHAPE, TOTALS } Extent;

// `partner` is the same shape on the other side, or NULL to count all launches.
static void add_launches(Tally *tally, const KernelTime *own, const KernelTime *partner)
{
    tally->launches += own->launches;
    for (size_t i = 0; i < own->launches && (!partner || i < partner->launches); i++) {
        tally->time += own->durations.items[i];
        tally->compared++;
    }
}

static Tally tally_of(KernelTimes own, KernelTimes opposite, const KernelTime *kernel, Extent extent)
{
    Tally tally = {0};
    const KernelTime *shape = kernel_times_find(own, kernel);
    EACH (time, own)
        if (extent == ONE_SHAPE ? time == shape : str_equal(time->name, kernel->name))
            add_launches(&tally, time, extent == TOTALS ? NULL : kernel_times_find(opposite, time));
    return tally;
}

typedef struct {
    Samples times, launches;
} SideSamples;

static void add_sample(SideSamples *samples, Tally tally, Extent extent)
{
    if (!tally.compared)
        return;
    PUSH(&samples->times, extent == TOTALS ? tally.time : tally.time / (double)tally.compared);
    PUSH(&samples->launches, (double)tally.launches);
}

// The launches of one run share the GPU's clock rate and memory layout, so a run counts as one sample.
static KernelComparison compare_kernel(RunPairs pairs, const KernelTime *kernel, Extent extent)
{
    SideSamples others = {0};
    SideSamples yours = {0};
    Samples logs = {0};
    EACH (pair, pairs) {
        const Tally before = tally_of(pair->other.times, pair->yours.times, kernel, extent);
        const Tally now = tally_of(pair->yours.times, pair->other.times, kernel, extent);
        add_sample(&others, before, extent);
        add_sample(&yours, now, extent);
        if (before.time > 0 && now.time > 0)
            PUSH(&logs, log(now.time / before.time));
    }
    const double other = samples_median(others.times);
    return (KernelComparison){*kernel,
                              extent == TOTALS,
                              other,
                              samples_median(yours.times),
                              (size_t)samples_median(others.launches),
                              (size_t)samples_median(yours.launches),
                              .ratio = time_ratio(logs, other)};
}

// Adds the kernels of which `own` has a shape that `opposite` lacks, though that has the kernel.
static void find_reshaped(KernelTimes own, KernelTimes opposite, Map *reshaped)
{
    Map names = {0};
    EACH (time, opposite)
        map_add(&names, time->name);
    EACH (time, own)
        if (map_get(&names, time->name) && !kernel_times_find(opposite, time))
            map_add(reshaped, time->name);
}

static void add_rows(KernelTimes times, const Map *reshaped, Map *seen, KernelTimes *rows)
{
    EACH (time, times)
        if (map_add(seen, map_get(reshaped, time->name) ? time->name : kernel_time_key(time)))
            PUSH(rows, *time);
}

KernelComparisons kernels_compare(RunPairs pairs, StrList edited)
{
    Map reshaped = {0};
    EACH (pair, pairs) {
        find_reshaped(pair->yours.times, pair->other.times, &reshaped);
        find_reshaped(pair->other.times, pair->yours.times, &reshaped);
    }
    KernelTimes kernels = {0};
    Map seen = {0};
    EACH (pair, pairs) {
        add_rows(pair->yours.times, &reshaped, &seen, &kernels);
        add_rows(pair->other.times, &reshaped, &seen, &kernels);
    }
    KernelComparisons results = {0};
    KernelComparisons rest = {0};
    Map wholes = {0};
    EACH (kernel, kernels) {
        KernelComparison row =
            compare_kernel(pairs, kernel, map_get(&reshaped, kernel->name) ? TOTALS : ONE_SHAPE);
        row.is_edited = list_has(edited, kernel->name);
        if (!row.is_edited) {
            PUSH(&rest, row);
            continue;
        }
        TimeRatio *whole = map_get(&wholes, kernel->name);
        if (!whole) {
            whole = NEW(TimeRatio);
            *whole = row.is_total ? row.ratio : compare_kernel(pairs, kernel, EACH_SHAPE).ratio;
            map_put(&wholes, kernel->name, whole);
        }
        row.whole = *whole;
        PUSH(&results, row);
    }
    EACH (row, rest)
        PUSH(&results, *row);
    return results;
}

// NULL if the kernel gains enough.
static const char *shortfall(TimeRatio ratio, double least)
{
    // Figures are shown with two decimals, and are judged so.
    static const double ROUNDING = 0.005;
    if (ratio.verdict == VERDICT_UNPAIRED)
        return "is not launched on both sides";
    const double speedup = 1 / ratio.mean;
    if (ratio.verdict == VERDICT_NOISE && least > 1)
        return str_format("is within noise (%.2fx to %.2fx)", 1 / ratio.high, 1 / ratio.low);
    // Equal code may be off by a hundredth.
    const double allowance = ratio.verdict == VERDICT_NOISE ? 2 * ROUNDING : ROUNDING;
    return speedup + allowance >= least ? NULL : str_format("has a speedup of %.2fx", speedup);
}

bool kernels_check_speedup(KernelComparisons kernels, double least)
{
    StrList faults = {0};
    bool has_edited = false;
    EACH (row, kernels) {
        const char *fault = row->is_edited ? shortfall(row->whole, least) : NULL;
        has_edited = has_edited || row->is_edited;
        if (fault)
            list_add_unique(&faults, str_format("%s %s", demangle(row->kernel.name), fault));
    }
    if (!has_edited)
        return fail("--min-speedup has no changed kernel to judge, since --filter leaves them out");
    return !faults.count || fail("--min-speedup asks for %gx, but %s", least, list_join(faults, ", and "));
}
