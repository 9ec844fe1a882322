#include "inspect/timing/statistics.h"

#include "base/map.h"
#include "formats/binary/demangle.h"

#include <stdlib.h>
#include <string.h>

static int dim3_order(Dim3 a, Dim3 b)
{
    if (a.x != b.x)
        return a.x < b.x ? -1 : 1;
    if (a.y != b.y)
        return a.y < b.y ? -1 : 1;
    return (a.z > b.z) - (a.z < b.z);
}

static int by_kernel(const void *a, const void *b)
{
    const Launch *first = a;
    const Launch *second = b;
    int order = first->name == second->name ? 0 : strcmp(first->name, second->name);
    if (!order)
        order = dim3_order(first->grid, second->grid);
    if (!order)
        order = dim3_order(first->block, second->block);
    return order;
}

static int by_start(const void *a, const void *b)
{
    return launch_order(a, b);
}

static int by_kernel_and_start(const void *a, const void *b)
{
    const int order = by_kernel(a, b);
    return order ? order : by_start(a, b);
}

static int by_total(const void *a, const void *b)
{
    const KernelTime *first = a;
    const KernelTime *second = b;
    const int order = (second->total > first->total) - (second->total < first->total);
    if (order)
        return order;
    return by_kernel(&(Launch){.name = first->name, .grid = first->grid, .block = first->block},
                     &(Launch){.name = second->name, .grid = second->grid, .block = second->block});
}

KernelTimes kernel_times(Launches launches)
{
    KernelTimes times = {0};
    Launches sorted = {0};
    EACH (launch, launches)
        PUSH(&sorted, *launch);
    if (!sorted.count)
        return times;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, by_kernel_and_start);
    EACH (launch, sorted) {
        if (!times.count || by_kernel(launch, launch - 1) != 0)
            PUSH(&times, (KernelTime){.name = launch->name,
                                      .grid = launch->grid,
                                      .block = launch->block,
                                      .registers = launch->registers});
        KernelTime *time = &LAST(times);
        PUSH(&time->durations, (double)(launch->end - launch->start));
        time->total += LAST(time->durations);
        time->launches++;
    }
    EACH (time, times) {
        Samples durations = {0};
        EACH (duration, time->durations)
            PUSH(&durations, *duration);
        time->median = samples_median(durations);
        time->spread = samples_spread(durations);
    }
    if (times.count)
        qsort(times.items, times.count, sizeof *times.items, by_total);
    return times;
}

double kernel_times_total(KernelTimes times)
{
    double total = 0;
    EACH (time, times)
        total += time->total;
    return total;
}

double busy_time(Launches launches, KernelTimes counted)
{
    Map names = {0};
    EACH (time, counted)
        map_add(&names, time->name);
    Launches sorted = {0};
    EACH (launch, launches)
        if (map_get(&names, launch->name))
            PUSH(&sorted, *launch);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, by_start);
    uint64_t busy = 0;
    uint64_t until = 0;
    EACH (launch, sorted) {
        if (launch->start > until)
            until = launch->start;
        if (launch->end > until) {
            busy += launch->end - until;
            until = launch->end;
        }
    }
    return (double)busy;
}

const char *kernel_time_key(const KernelTime *time)
{
    return str_format("%s %s %s", time->name, dim3_text(time->grid), dim3_text(time->block));
}

const KernelTime *kernel_times_find(KernelTimes times, const KernelTime *like)
{
    EACH (time, times)
        if (dim3_equal(time->grid, like->grid) && dim3_equal(time->block, like->block) &&
            str_equal(time->name, like->name))
            return time;
    return NULL;
}

bool kernel_fits_filter(const char *symbol, const char *text)
{
    return !text || strstr(symbol, text) || strstr(demangle(symbol), text);
}

KernelTimes kernel_times_filter(KernelTimes times, const char *text)
{
    KernelTimes kept = {0};
    EACH (time, times)
        if (kernel_fits_filter(time->name, text))
            PUSH(&kept, *time);
    return kept;
}
