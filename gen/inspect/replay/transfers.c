// Putting a launch's memory on the GPU, reading what a run has left, and putting it back.
#include "inspect/replay/gpu_memory.h"

#include "base/arena.h"

#include <string.h>

enum { STAGING_BYTES = 8 << 20, FEWEST_SNAPSHOT_BYTES = 4 * PAGE_BYTES };
static const uint64_t SCRAMBLE = 0x1515151515151515;
static const uint64_t MOST_COPIED = 16ULL << 30;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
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

static bool upload(const GpuMemory *memory, const Area *area, CodeVersion version, size_t begin, size_t end)
{
    if (!area->needs_relocation)
        return gpu_copy(area->address[version] + begin, (uintptr_t)area->initial[version] + begin,
                        end - begin);
    for (size_t at = begin; at < end; at += STAGING_BYTES) {
        const size_t size = smaller(end - at, STAGING_BYTES);
        memory_relocate(memory, version, memcpy(staging(), area->initial[version] + at, size), size);
        if (!gpu_copy_and_wait(area->address[version] + at, (uintptr_t)staging(), size))
            return false;
    }
    return true;
}

static bool upload_written(const GpuMemory *memory, const Area *area, CodeVersion version)
{
    for (size_t page = 0; page < area_page_count(area); page++) {
        const size_t first = page;
        while (page < area_page_count(area) && area->written_pages[page])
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
    return !*kept || gpu_copy(*kept, area->address[VERSION_YOURS], area->size);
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
        return gpu_copy(area->address[version], area->backup, area->size);
    return upload_written(memory, area, version) &&
           (!is_same_for_both || keep_copy(memory, area, &area->backup));
}

bool memory_restore(GpuMemory *memory, CodeVersion version)
{
    if (!staging())
        return false;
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
    for (size_t first = 0, end = 0; first < area_page_count(area); first = end + (end == first)) {
        end = first;
        while (end < area_page_count(area) && !pages[end] && (end - first) * PAGE_BYTES < STAGING_BYTES)
            end++;
        if (end == first)
            continue;
        const size_t size = smaller(end * PAGE_BYTES, area->size) - first * PAGE_BYTES;
        if (!gpu_copy_and_wait((uintptr_t)bytes, area->address[version] + first * PAGE_BYTES, size))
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
        !gpu_copy_and_wait((uintptr_t)differs, area->flags, count))
        return false;
    for (size_t page = 0; page < count; page++)
        pages[page] = differs[page] ? NULL : area->runs[like].items[0][page];
    return true;
}

bool memory_read_run(GpuMemory *memory, const OwnKernels *kernels, CodeVersion version)
{
    EACH (area, memory->areas) {
        const char **pages = arena_alloc(area_page_count(area) * sizeof *pages);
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

static bool first_run_changes(const Area *area, const BufferView *view)
{
    for (size_t at = view->begin; at < view->end; at = (at / PAGE_BYTES + 1) * PAGE_BYTES) {
        const char *before = area->initial[VERSION_OTHER] + at;
        const char *after = area->runs[VERSION_OTHER].items[0][at / PAGE_BYTES] + at % PAGE_BYTES;
        if (before != after &&
            memcmp(before, after, smaller(view->end - at, PAGE_BYTES - at % PAGE_BYTES)) != 0)
            return true;
    }
    return false;
}

bool memory_scramble(GpuMemory *memory, bool is_idle)
{
    bool has_output = false;
    bool has_changed = false;
    EACH (view, memory->buffers)
        has_output = has_output || view->is_output;
    EACH (view, memory->buffers) {
        Area *area = &memory->areas.items[view->region];
        if (!(has_output ? view->is_output : is_idle && element_is_float(view->type)) || area->is_variable ||
            area->holds_pointers || first_run_changes(area, view))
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
