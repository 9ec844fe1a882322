#include "inspect/replay/gpu_memory.h"

#include "base/arena.h"
#include "base/diag.h"
#include "formats/binary/demangle.h"

#include <stdlib.h>
#include <string.h>

// The filler is no zero, so that a stray store of one is seen, and no NaN, which would spread.
enum { ALLOCATION_ALIGNMENT = 256, FILLER = 1 };

size_t area_page_count(const Area *area)
{
    return (area->size + PAGE_BYTES - 1) / PAGE_BYTES;
}

static void add_area(GpuMemory *memory, CuAddress saved, Bytes initial)
{
    Area area = {initial.size, saved, .initial = {initial.data, initial.data}};
    EACH (placement, memory->mapped)
        if (saved >= placement->saved.start && saved < placement->saved.end)
            area.address[VERSION_OTHER] = area.address[VERSION_YOURS] =
                placement->address[VERSION_YOURS] + (saved - placement->saved.start);
    area.written_pages = arena_alloc(area_page_count(&area));
    PUSH(&memory->areas, area);
}

// A version that lacks the variable gets plain memory in its place.
static bool find_variable(GpuMemory *memory, Area *area, const char *name, const ReplayLaunch *launch,
                          CuModule module, CodeVersion version)
{
    size_t size = 0;
    CuAddress *address = &area->address[version];
    const bool is_needed = list_has(launch->needed_variables[version], name);
    if (cuda.cuModuleGetGlobal(address, &size, module, name) || size != area->size) {
        if (is_needed)
            return fail("the driver gives no access to its variable %s", demangle(name));
        if (!gpu_check("get memory for a variable", cuda.cuMemAlloc(address, area->size)))
            return false;
        PUSH(&memory->allocated, *address);
        return true;
    }
    if (!list_has(launch->own_variables, name) && !list_has(launch->new_variables, name))
        return true;
    char *own = arena_alloc(size);
    area->initial[version] = own;
    return gpu_copy_and_wait((uintptr_t)own, *address, size);
}

static bool add_variable(GpuMemory *memory, size_t index, const char *name, const ReplayLaunch *launch,
                         const CuModule modules[VERSION_COUNT])
{
    Area *area = &memory->areas.items[index];
    area->is_variable = true;

    for (CodeVersion version = 0; version < VERSION_COUNT; version++)
        if (modules[version] && !find_variable(memory, area, name, launch, modules[version], version))
            return false;
    if (area->saved_address)
        PUSH(&memory->moved, {{area->saved_address, area->saved_address + area->size},
                              {area->address[VERSION_OTHER], area->address[VERSION_YOURS]}});
    return true;
}

static bool add_variables(GpuMemory *memory, const Capture *capture, const ReplayLaunch *launch,
                          const CuModule modules[VERSION_COUNT])
{
    for (size_t i = 0; i < capture->variables.count; i++)
        if (!add_variable(memory, i, capture->variables.items[i], launch, modules))
            return false;
    EACH (view, launch->buffers) {
        if (view->region < capture->regions.count)
            continue;
        add_area(memory, 0, (Bytes){arena_alloc(view->end), view->end});
        if (!add_variable(memory, view->region,
                          launch->new_variables.items[view->region - capture->regions.count], launch,
                          modules))
            return false;
    }
    return true;
}

// `neighbour` is the buffer before it, or else the one after.
static void add_gap(GpuMemory *memory, AddressRange gap, const BufferView *neighbour, bool is_after)
{
    static Bytes filler;
    const size_t size = gap.end - gap.start;
    if (gap.start >= gap.end)
        return;
    if (size > filler.size) {
        // It outlasts each launch's arena.
        char *bytes = malloc(2 * size);
        if (!bytes)
            arena_out_of_memory();
        filler = (Bytes){memset(bytes, FILLER, 2 * size), 2 * size};
    }
    const char *label =
        str_format("%s %s", is_after ? "past the end of" : "before the start of", neighbour->label);
    PUSH(&memory->buffers,
         {label, memory->areas.count, 0, size, is_after ? 0 : size, .type = ELEMENT_UNKNOWN});
    add_area(memory, gap.start, (Bytes){filler.data, size});
}

typedef struct {
    AddressRange range;
    BufferView first, last;
} Allocation;

static int by_address(const void *a, const void *b)
{
    const CuAddress first = ((const Allocation *)a)->range.start;
    const CuAddress second = ((const Allocation *)b)->range.start;
    return (first > second) - (first < second);
}

static void add_gaps(GpuMemory *memory, const Capture *capture)
{
    VEC(Allocation) sorted = {0};
    EACH (view, memory->buffers) {
        const Area *area = &memory->areas.items[view->region];
        if (view->region < capture->regions.count && !area->is_variable && !view->begin)
            PUSH(&sorted, {{area->saved_address, area->saved_address + area->size}, *view, *view});
        else if (!area->is_variable && sorted.count)
            LAST(sorted).last = *view;
    }
    if (!sorted.count)
        return;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, by_address);
    size_t next = 0;
    EACH (placement, memory->mapped) {
        const AddressRange *range = &placement->saved;
        add_gap(memory, (AddressRange){range->start, sorted.items[next].range.start},
                &sorted.items[next].first, false);
        for (; next < sorted.count && sorted.items[next].range.start < range->end; next++) {
            const CuAddress following =
                next + 1 < sorted.count ? sorted.items[next + 1].range.start : range->end;
            add_gap(
                memory,
                (AddressRange){sorted.items[next].range.end, following < range->end ? following : range->end},
                &sorted.items[next].last, true);
        }
    }
}

static bool map_pages(GpuMemory *memory, const Capture *capture, int device)
{
    const AddressRanges pages = capture_pages(capture);
    EACH (range, pages) {
        CuAddress address = 0;
        if (!gpu_map(*range, device, &address))
            return false;
        PUSH(&memory->mapped, {*range, {address, address}});
    }
    return true;
}

static bool allocate_exactly(GpuMemory *memory, const Capture *capture)
{
    for (size_t i = capture->variables.count; i < capture->regions.count; i++) {
        const CaptureRegion *region = &capture->regions.items[i];
        const size_t lead = region->address % ALLOCATION_ALIGNMENT;
        CuAddress address = 0;
        if (!gpu_check(str_format("get %s on the GPU", size_text(region->size)),
                       cuda.cuMemAlloc(&address, lead + region->size)))
            return false;
        PUSH(&memory->allocated, address);
        PUSH(&memory->mapped,
             {{region->address, region->address + region->size}, {address + lead, address + lead}});
    }
    return true;
}

bool memory_open(GpuMemory *memory, const Capture *capture, const ReplayLaunch *launch,
                 const CuModule modules[VERSION_COUNT], int device)
{
    *memory = (GpuMemory){0};
    memory->has_exact_sizes = launch->has_exact_sizes;
    if (!(launch->has_exact_sizes ? allocate_exactly(memory, capture) : map_pages(memory, capture, device)))
        return false;
    for (size_t i = 0; i < capture->regions.count; i++) {
        add_area(memory, capture->regions.items[i].address, capture_region_bytes(capture, i));
        LAST(memory->areas).holds_pointers = capture->regions.items[i].holds_pointers;
    }
    EACH (view, launch->buffers)
        PUSH(&memory->buffers, *view);
    if (!add_variables(memory, capture, launch, modules))
        return false;
    EACH (placement, memory->mapped)
        if (placement->address[VERSION_YOURS] != placement->saved.start)
            PUSH(&memory->moved, *placement);
    EACH (area, memory->areas)
        area->needs_relocation = area->holds_pointers && memory->moved.count;
    if (!launch->has_exact_sizes)
        add_gaps(memory, capture);
    return true;
}

void memory_close(GpuMemory *memory)
{
    cuda.cuCtxSynchronize();
    EACH (placement, memory->mapped)
        if (!memory->has_exact_sizes)
            gpu_unmap(placement->saved, placement->address[VERSION_YOURS]);
    EACH (address, memory->allocated)
        cuda.cuMemFree(*address);
}

bool memory_is_moved(const GpuMemory *memory)
{
    EACH (placement, memory->mapped)
        if (placement->address[VERSION_YOURS] != placement->saved.start)
            return true;
    return false;
}
