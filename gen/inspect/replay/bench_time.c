#include "inspect/replay/bench.h"

#include "inspect/gpu/samples.h"

#include <math.h>

enum { MOST_PAIRS = 50 };
static const double TIMING_SECONDS = 0.06;
// With a cold cache, equal code differs by up to half of this with its place in memory.
static const double SMALLEST_NANOSECONDS = 1500;
static const double NANOSECONDS_IN_MILLISECOND = 1e6;

typedef struct {
    Bench *bench;
    CuEvent start, end;
    CuAddress sweep;
    size_t sweep_size;
} Stopwatch;

// Writing as much as the L2 cache holds gives each run the same cache. It also keeps the GPU busy while the
// launch is queued, so that the events do not count that wait.
static bool time_once(const Stopwatch *watch, CodeVersion version, Samples *times)
{
    Bench *bench = watch->bench;
    float milliseconds = 0;
    if (!memory_restore(&bench->memory, version) ||
        !gpu_check("clear the cache", cuda.cuMemsetD8Async(watch->sweep, 0, watch->sweep_size, NULL)) ||
        !gpu_check("time it", cuda.cuEventRecord(watch->start, NULL)) || !bench_launch(bench, version) ||
        !gpu_check("time it", cuda.cuEventRecord(watch->end, NULL)) || !bench_wait(bench, version) ||
        !gpu_check("time it", cuda.cuEventElapsedTime(&milliseconds, watch->start, watch->end)))
        return false;
    PUSH(times, fmax(1, milliseconds * NANOSECONDS_IN_MILLISECOND));
    return true;
}

// Each side goes first as often as the other, which cancels a drift.
static bool take_pairs(const Stopwatch *watch, Samples times[VERSION_COUNT], Samples *logs)
{
    const double start = seconds_now();
    // The first run after the checks finds the GPU's clock low.
    if (!time_once(watch, VERSION_OTHER, &(Samples){0}))
        return false;
    while (logs->count <= FEWEST_PAIRS ||
           (logs->count < MOST_PAIRS && seconds_now() - start < TIMING_SECONDS)) {
        const CodeVersion first = logs->count % 2 ? VERSION_OTHER : VERSION_YOURS;
        if (!time_once(watch, first, &times[first]) || !time_once(watch, !first, &times[!first]))
            return false;
        PUSH(logs, log(LAST(times[VERSION_YOURS]) / LAST(times[VERSION_OTHER])));
    }
    return true;
}

bool bench_time(Bench *bench, cJSON *result)
{
    static const char *const verdicts[] = {[VERDICT_NOISE] = "noise",
                                           [VERDICT_FASTER] = "faster",
                                           [VERDICT_SLOWER] = "slower",
                                           [VERDICT_UNPAIRED] = "noise"};
    int cache_size = 0;
    cuda.cuDeviceGetAttribute(&cache_size, CU_DEVICE_L2_SIZE, bench->device);
    Stopwatch watch = {bench, .sweep_size = 2 * (size_t)cache_size};
    Samples times[VERSION_COUNT] = {0};
    Samples logs = {0};
    if (!gpu_check("time it", cuda.cuEventCreate(&watch.start, 0)) ||
        !gpu_check("time it", cuda.cuEventCreate(&watch.end, 0)) ||
        !gpu_check("time it", cuda.cuMemAlloc(&watch.sweep, watch.sweep_size)))
        return false;
    PUSH(&bench->memory.allocated, watch.sweep);
    if (!take_pairs(&watch, times, &logs))
        return false;
    const double other = samples_median(times[VERSION_OTHER]);
    TimeRatio ratio = time_ratio(logs, other);
    if (fabs(ratio.mean - 1) * other < SMALLEST_NANOSECONDS)
        ratio.verdict = VERDICT_NOISE;
    cJSON *timing = json_section(result, "timing");
    cJSON_AddNumberToObject(timing, "other_ns", other);
    cJSON_AddNumberToObject(timing, "yours_ns", samples_median(times[VERSION_YOURS]));
    cJSON_AddNumberToObject(timing, "ratio", ratio.mean);
    cJSON_AddNumberToObject(timing, "ratio_low", ratio.low);
    cJSON_AddNumberToObject(timing, "ratio_high", ratio.high);
    json_set_string(timing, "verdict", verdicts[ratio.verdict]);
    return true;
}
