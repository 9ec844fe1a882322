#include "inspect/replay/gpu_memory.h"

#include "base/arena.h"
#include "base/diag.h"
#include "formats/binary/demangle.h"

#include <stdlib.h>
#include <string.h>

// The filler is no zero, so that a stray store of one is seen, and no NaN, which would spread.
enum {
    ALLOCATION_ALIGNMENT = 256,
    STAGING_BYTES = 8 << 20,
    FEWEST_SNAPSHOT_BYTES = 4 * PAGE_BYTES,
    FILLER = 1
};
static const uint64_t SCRAMBLE = 0x1515151515151515;
static const uint64_t MOST_COPIED = 16ULL << 30;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t page_count(const Area *area)
{
    return (area->size + PAGE_BYTES - 1) / PAGE_BYTES;
}

static bool copy(CuAddress to, CuAddress from, size_t size)
{
    return gpu_check("copy memory", cuda.cuMemcpyAsync(to, from, size, NULL));
}

static bool copy_and_wait(CuAddress to, CuAddress from, size_t size)
{
    return copy(to, from, size) && gpu_check("copy memory", cuda.cuStreamSynchronize(NULL));
}

// Pinned, which makes copies several times faster. NULL on failure.
static char *staging(void)
{
    static void *buffer;
    return buffer || gpu_check("get pinned memory", cuda.cuMemAllocHost(&buffer, STAGING_BYTES)) ? buffer
                                                                                                 : NULL;
}

static AddressRange range_in(const Placement *placement, CodeVersion version, bool is_here)
{
    const CuAddress start = is_here ? placement->address[version] : placement->saved.start;
    return (AddressRange){start, start + (placement->saved.end - placement->saved.start)};
}

static CuAddress relocated(const GpuMemory *memory, CodeVersion version, bool is_back, CuAddress word)
{
    CuAddress result = word;
    EACH (placement, memory->moved) {
        const AddressRange from = range_in(placement, version, is_back);
        if (word < from.start || word > from.end)
            continue;
        result = range_in(placement, version, !is_back).start + (word - from.start);
        // A pointer into one comes before a pointer just past another.
        if (word < from.end)
            break;
    }
    return result;
}

static void relocate(const GpuMemory *memory, CodeVersion version, bool is_back, char *bytes, size_t size)
{
    AddressRange all = {UINT64_MAX, 0};
    EACH (placement, memory->moved) {
        const AddressRange from = range_in(placement, version, is_back);
        all = (AddressRange){smaller(all.start, from.start), from.end > all.end ? from.end : all.end};
    }
    for (size_t at = 0; memory->moved.count && at + sizeof(CuAddress) <= size; at += sizeof(CuAddress)) {
        CuAddress word = 0;
        memcpy(&word, bytes + at, sizeof word);
        if (word >= all.start && word <= all.end)
            memcpy(bytes + at, &(CuAddress){relocated(memory, version, is_back, word)}, sizeof word);
    }
}

void memory_relocate(const GpuMemory *memory, CodeVersion version, char *bytes, size_t size)
{
    relocate(memory, version, false, bytes, size);
}

static void add_area(GpuMemory *memory, CuAddress saved, Bytes initial)
{
    Area area = {initial.size, saved, .initial = {initial.data, initial.data}};
    EACH (placement, memory->mapped)
        if (saved >= placement->saved.start && saved < placement->saved.end)
            area.address[VERSION_OTHER] = area.address[VERSION_YOURS] =
                placement->address[VERSION_YOURS] + (saved - placement->saved.start);
    area.written_pages = arena_alloc(page_count(&area));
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
    return copy_and_wait((uintptr_t)own, *address, size);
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
            add_gap(memory, (AddressRange){sorted.items[next].range.end, smaller(following, range->end)},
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
    if (!staging() || !add_variables(memory, capture, launch, modules))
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

static bool upload(const GpuMemory *memory, const Area *area, CodeVersion version, size_t begin, size_t end)
{
    if (!area->needs_relocation)
        return copy(area->address[version] + begin, (uintptr_t)area->initial[version] + begin, end - begin);
    for (size_t at = begin; at < end; at += STAGING_BYTES) {
        const size_t size = smaller(end - at, STAGING_BYTES);
        memory_relocate(memory, version, memcpy(staging(), area->initial[version] + at, size), size);
        if (!copy_and_wait(area->address[version] + at, (uintptr_t)staging(), size))
            return false;
    }
    return true;
}

static bool upload_written(const GpuMemory *memory, const Area *area, CodeVersion version)
{
    for (size_t page = 0; page < page_count(area); page++) {
        const size_t first = page;
        while (page < page_count(area) && area->written_pages[page])
            page++;
        if (page > first &&
            !upload(memory, area, version, first * PAGE_BYTES, smaller(page * PAGE_BYTES, area->size)))
            return false;
    }
    return true;
}

// Work within the GPU is a hundred times faster, where there is room for it. 0 if there is none.
static CuAddress spare_memory(GpuMemory *memory, size_t size)
{
    CuAddress address = 0;
    if (memory->copied + size > MOST_COPIED || cuda.cuMemAlloc(&address, size))
        return 0;
    memory->copied += size;
    PUSH(&memory->allocated, address);
    return address;
}

// `kept` stays 0 if there is no room.
static bool keep_copy(GpuMemory *memory, const Area *area, CuAddress *kept)
{
    if (!*kept)
        *kept = spare_memory(memory, area->size);
    return !*kept || copy(*kept, area->address[VERSION_YOURS], area->size);
}

static bool restore_area(GpuMemory *memory, Area *area, CodeVersion version)
{
    const bool is_same_for_both = !area->is_variable && !area->needs_relocation;
    if (!area->is_loaded[version]) {
        area->is_loaded[version] = true;
        if (!area->is_variable)
            area->is_loaded[!version] = is_same_for_both;
        return upload(memory, area, version, 0, area->size);
    }
    if (!area->is_written)
        return true;
    if (area->backup)
        return copy(area->address[version], area->backup, area->size);
    return upload_written(memory, area, version) &&
           (!is_same_for_both || keep_copy(memory, area, &area->backup));
}

bool memory_restore(GpuMemory *memory, CodeVersion version)
{
    EACH (area, memory->areas)
        if (!restore_area(memory, area, version))
            return false;
    return true;
}

// Equal pages are one, which saves memory, and spares the comparison a look.
static const char *keep_page(Area *area, CodeVersion version, size_t page, const char *bytes)
{
    const size_t size = smaller(area->size - page * PAGE_BYTES, PAGE_BYTES);
    const char *initial = area->initial[version] + page * PAGE_BYTES;
    const char *tried = initial;
    if (memcmp(bytes, initial, size) == 0)
        return initial;
    area->is_written = area->written_pages[page] = true;
    for (CodeVersion side = 0; side < VERSION_COUNT; side++)
        EACH (run, area->runs[side]) {
            if ((*run)[page] != tried && memcmp(bytes, (*run)[page], size) == 0)
                return (*run)[page];
            tried = (*run)[page];
        }
    return memcpy(arena_grow(NULL, 0, size), bytes, size);
}

// Reads the pages that are still NULL.
static bool read_pages(const GpuMemory *memory, Area *area, CodeVersion version, const char **pages)
{
    char *bytes = staging();
    for (size_t first = 0, end = 0; first < page_count(area); first = end + (end == first)) {
        end = first;
        while (end < page_count(area) && !pages[end] && (end - first) * PAGE_BYTES < STAGING_BYTES)
            end++;
        if (end == first)
            continue;
        const size_t size = smaller(end * PAGE_BYTES, area->size) - first * PAGE_BYTES;
        if (!copy_and_wait((uintptr_t)bytes, area->address[version] + first * PAGE_BYTES, size))
            return false;
        relocate(memory, version, true, bytes, size);
        for (size_t page = first; page < end; page++)
            pages[page] = keep_page(area, version, page, bytes + (page - first) * PAGE_BYTES);
    }
    return true;
}

// Takes over the whole pages that are as an earlier run has left them.
static bool take_known_pages(GpuMemory *memory, const OwnKernels *kernels, Area *area, CodeVersion version,
                             const char **pages)
{
    const CodeVersion like = area->runs[version].count ? version : VERSION_OTHER;
    const size_t count = area->size / PAGE_BYTES;
    if (!area->runs[like].count || !area->snapshots[like])
        return true;
    if (!area->flags)
        area->flags = spare_memory(memory, count);
    if (!area->flags)
        return true;
    char *differs = arena_alloc(count);
    if (!own_kernels_compare(kernels, area->address[version], area->snapshots[like], count, area->flags) ||
        !copy_and_wait((uintptr_t)differs, area->flags, count))
        return false;
    for (size_t page = 0; page < count; page++)
        pages[page] = differs[page] ? NULL : area->runs[like].items[0][page];
    return true;
}

bool memory_read_run(GpuMemory *memory, const OwnKernels *kernels, CodeVersion version)
{
    EACH (area, memory->areas) {
        const char **pages = arena_alloc(page_count(area) * sizeof *pages);
        const bool takes_snapshot = !area->runs[version].count && !area->is_variable &&
                                    area->size >= FEWEST_SNAPSHOT_BYTES &&
                                    area->address[version] % COMPARE_ALIGNMENT == 0;
        if (!take_known_pages(memory, kernels, area, version, pages) ||
            !read_pages(memory, area, version, pages) ||
            (takes_snapshot && !keep_copy(memory, area, &area->snapshots[version])))
            return false;
        PUSH(&area->runs[version], pages);
    }
    return true;
}

bool memory_is_moved(const GpuMemory *memory)
{
    EACH (placement, memory->mapped)
        if (placement->address[VERSION_YOURS] != placement->saved.start)
            return true;
    return false;
}

bool memory_is_written(const GpuMemory *memory)
{
    EACH (area, memory->areas)
        if (area->is_written)
            return true;
    return false;
}

// What may be an input changes only so much that it is still a valid one.
static void scramble(const BufferView *view, char *bytes)
{
    const size_t size = element_size(view->type);
    for (size_t at = view->origin; at + size <= view->end; at += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + at, size);
        bits = view->is_output ? bits ^ SCRAMBLE : element_nudged(view->type, bits);
        memcpy(bytes + at, &bits, size);
    }
}

bool memory_scramble(GpuMemory *memory)
{
    bool has_output = false;
    bool has_changed = false;
    EACH (view, memory->buffers)
        has_output = has_output || view->is_output;
    EACH (view, memory->buffers) {
        Area *area = &memory->areas.items[view->region];
        if (!(has_output ? view->is_output : element_is_float(view->type)) || area->is_variable ||
            area->holds_pointers)
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the capture is mapped privately, for this
        scramble(view, (char *)(uintptr_t)area->initial[VERSION_OTHER]);
        area->is_loaded[VERSION_OTHER] = area->is_loaded[VERSION_YOURS] = false;
        has_changed = true;
    }
    EACH (area, memory->areas)
        for (CodeVersion version = 0; has_changed && version < VERSION_COUNT; version++)
            area->runs[version].count = 0;
    return has_changed;
}
