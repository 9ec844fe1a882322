#include "inspect/verify/preload/reach.h"

#include <stdlib.h>
#include <string.h>

// Further pointers into known regions would only give finer names to their parts.
enum { MANY_POINTERS = 4096, NO_REGION = -1 };

void reach_add_variable(LaunchMemory *reach, CuAddress address, size_t size)
{
    APPEND(reach->regions, reach->region_count, (CaptureRegion){.address = address, .size = size});
    reach->variable_count++;
}

static bool holds(const CaptureRegion *region, CuAddress address)
{
    return address - region->address < region->size;
}

// How many allocations start at `address` or before it.
static size_t rank_of(const LaunchMemory *reach, CuAddress address)
{
    size_t low = 0;
    for (size_t high = reach->allocation_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (reach->regions[reach->by_address[middle]].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_readable(const LaunchMemory *reach, CuAddress address)
{
    char byte = 0;
    return !driver.cuMemcpyAsync((uintptr_t)&byte, address, 1, reach->stream) &&
           !driver.cuStreamSynchronize(reach->stream);
}

static ptrdiff_t add_allocation(LaunchMemory *reach, CuAddress address, size_t rank)
{
    uint64_t *miss = &reach->misses[(address ^ address >> 12) % MISS_CACHE];
    Range range;
    if (*miss == address || !allocation_at(address, &range) || !is_readable(reach, address)) {
        *miss = address;
        return NO_REGION;
    }
    const uint32_t region = (uint32_t)reach->region_count;
    APPEND(reach->regions, reach->region_count,
           (CaptureRegion){.address = range.start, .size = range.end - range.start});
    APPEND(reach->by_address, reach->allocation_count, region);
    memmove(&reach->by_address[rank + 1], &reach->by_address[rank],
            (reach->allocation_count - 1 - rank) * sizeof region);
    reach->by_address[rank] = region;
    return region;
}

static ptrdiff_t region_at(LaunchMemory *reach, CuAddress address)
{
    for (size_t i = 0; i < reach->variable_count; i++)
        if (holds(&reach->regions[i], address))
            return (ptrdiff_t)i;
    const size_t rank = rank_of(reach, address);
    if (rank && holds(&reach->regions[reach->by_address[rank - 1]], address))
        return reach->by_address[rank - 1];
    return add_allocation(reach, address, rank);
}

static void follow(LaunchMemory *reach, CapturePointer pointer, CuAddress address)
{
    const size_t known = reach->region_count;
    ptrdiff_t region = region_at(reach, address);
    // It may point just past the end.
    if (region == NO_REGION)
        region = region_at(reach, address - 1);
    if (region == NO_REGION)
        return;
    const bool is_parameter = pointer.holder_kind == HELD_BY_PARAMETER;
    if (!is_parameter)
        reach->regions[pointer.holder].holds_pointers = true;
    if (!is_parameter && reach->region_count == known && reach->pointer_count >= MANY_POINTERS)
        return;
    pointer.region = (uint32_t)region;
    pointer.offset = address - reach->regions[region].address;
    pointer.tensor_type = tensor_map_type(address);
    APPEND(reach->pointers, reach->pointer_count, pointer);
}

void reach_scan(LaunchMemory *reach, CapturePointer from, const char *bytes, size_t size)
{
    const uint64_t start = from.holder_offset;
    // A packed struct may hold a pointer anywhere, but only parameters are small enough for such a search.
    const size_t step = from.holder_kind == HELD_BY_PARAMETER ? 1 : sizeof(uint64_t);
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += step) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, sizeof word);
        if (!may_be_address(word))
            continue;
        from.holder_offset = start + at;
        follow(reach, from, word);
    }
}

void reach_free(LaunchMemory *reach)
{
    free(reach->regions);
    free(reach->pointers);
    free(reach->by_address);
}
