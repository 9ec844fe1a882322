// Which allocation an address lies in. The driver is asked, so no way to allocate needs a hook.
#include "inspect/verify/preload/injection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BITS = 32, BLOCKS = 1 << 16, TENSOR_MAPS = 4096 };

// CUDA reserves each of its addresses in the process's own address space.
static Range *mappings;
static size_t mapping_count;
static bool is_block_mapped[BLOCKS];

void allocations_refresh(void)
{
    mapping_count = 0;
    memset(is_block_mapped, 0, sizeof is_block_mapped);
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
        char *rest = NULL;
        Range range = {.start = strtoull(line, &rest, 16)};
        range.end = strtoull(rest + 1, NULL, 16);
        APPEND(mappings, mapping_count, range);
    }
    free(line);
    if (maps)
        fclose(maps);
    if (!mapping_count)
        APPEND(mappings, mapping_count, (Range){1 << 16, (uint64_t)BLOCKS << BLOCK_BITS});
    for (const Range *range = mappings; range < mappings + mapping_count; range++)
        for (uint64_t block = range->start >> BLOCK_BITS; block <= range->end >> BLOCK_BITS && block < BLOCKS;
             block++)
            is_block_mapped[block] = true;
}

static int against_range(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const Range *range = item;
    return (address > range->end) - (address < range->start);
}

bool may_be_address(uint64_t word)
{
    return word >> BLOCK_BITS < BLOCKS && is_block_mapped[word >> BLOCK_BITS] && word >= mappings->start &&
           bsearch(&word, mappings, mapping_count, sizeof *mappings, against_range);
}

static bool ask(CuAddress address, int start_attribute, int size_attribute, Range *range)
{
    CuAddress start = 0;
    size_t size = 0;
    const CuResult result = driver.cuPointerGetAttributes(2, (int[]){start_attribute, size_attribute},
                                                          (void *[]){&start, &size}, address);
    *range = (Range){start, start + size};
    return !result && address >= range->start && address < range->end;
}

static bool mapping_at(CuAddress address, Range *mapping)
{
    return ask(address, CU_POINTER_MAPPING_START, CU_POINTER_MAPPING_SIZE, mapping);
}

bool allocation_at(CuAddress address, Range *range)
{
    Range mapped;
    Range next;
    if (!ask(address, CU_POINTER_RANGE_START, CU_POINTER_RANGE_SIZE, range))
        return false;
    if (!mapping_at(address, &mapped))
        return true;
    // The range of cuMemAddressReserve is mapped piece by piece, and a buffer may span pieces.
    while (mapped.start > range->start && mapping_at(mapped.start - 1, &next))
        mapped.start = next.start;
    while (mapped.end < range->end && mapping_at(mapped.end, &next))
        mapped.end = next.end;
    if (mapped.start > range->start)
        range->start = mapped.start;
    if (mapped.end < range->end)
        range->end = mapped.end;
    return true;
}

// The latest ones.
static struct {
    CuAddress address;
    int type;
} tensor_maps[TENSOR_MAPS];
static size_t tensor_map_count;

void tensor_map_note(CuAddress address, int type)
{
    tensor_maps[tensor_map_count % TENSOR_MAPS].address = address;
    tensor_maps[tensor_map_count++ % TENSOR_MAPS].type = type;
}

int tensor_map_type(CuAddress address)
{
    for (size_t age = 1; age <= tensor_map_count && age <= TENSOR_MAPS; age++)
        if (tensor_maps[(tensor_map_count - age) % TENSOR_MAPS].address == address)
            return tensor_maps[(tensor_map_count - age) % TENSOR_MAPS].type;
    return NO_TENSOR_TYPE;
}
