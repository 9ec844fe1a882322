// A fork of cicc or cudafe++ writes to half the pages of its heap, and each costs it a fault and a copy. It
// takes half as long to copy the whole heap into huge pages, on which the tool also runs faster.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PAGE = 4096, BLOCK = 2 * 1024 * 1024 };

// Around what the tool has mapped for an allocator of its own, as cicc does.
static uintptr_t lowest = UINTPTR_MAX, highest;
static size_t heap_size;
// The blocks that the heap is to be copied to.
static Mapping room;

void huge_pages_advise(char *address, size_t size)
{
    lowest = MIN(lowest, (uintptr_t)address);
    highest = MAX(highest, (uintptr_t)address + size);
    (void)madvise(address, size, MADV_HUGEPAGE);
}

static char *next_boundary(char *address)
{
    return address + (-(uintptr_t)address & (BLOCK - 1));
}

static bool is_mostly_used(char *block)
{
    unsigned char pages[BLOCK / PAGE];
    size_t used = 0;
    if (mincore(block, BLOCK, pages) != 0)
        return false;
    for (size_t i = 0; i < sizeof pages; i++)
        used += pages[i] & 1;
    return used > sizeof pages / 2;
}

// That leaves out the largest tables, which forks only read.
static bool is_heap(const Mapping *mapping, const char *block)
{
    if (*mapping->name)
        return strcmp(mapping->name, "[heap]") == 0;
    const uintptr_t at = (uintptr_t)block;
    return at >= lowest && at < highest && (at < (uintptr_t)room.from || at >= (uintptr_t)room.to);
}

static long faults_so_far(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt : 0;
}

// The kernel may have them turned off, or have none left.
static bool gets_huge_page(volatile char *block)
{
    const long before = faults_so_far();
    block[0] = 0;
    block[BLOCK - 1] = 0;
    return faults_so_far() == before + 1;
}

void huge_pages_drop(void)
{
    if (room.from != room.to)
        (void)munmap(room.from, (size_t)(room.to - room.from));
    room = (Mapping){0};
}

static void room_open(void)
{
    char *start = mmap64(NULL, heap_size + BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return;
    room = (Mapping){next_boundary(start), .to = start + heap_size + BLOCK};
    if ((room.from != start && munmap(start, (size_t)(room.from - start)) != 0) ||
        madvise(room.from, (size_t)(room.to - room.from), MADV_HUGEPAGE) != 0)
        huge_pages_drop();
}

static void measure(Mapping mapping)
{
    for (char *block = next_boundary(mapping.from); mapping.to - block >= BLOCK; block += BLOCK)
        if (is_heap(&mapping, block) && is_mostly_used(block))
            heap_size += BLOCK;
}

void huge_pages_measure_heap(void)
{
    each_private_mapping(measure);
}

static void copy(Mapping mapping)
{
    for (char *block = next_boundary(mapping.from); mapping.to - block >= BLOCK; block += BLOCK) {
        if (room.to - room.from < BLOCK)
            return;
        if (!is_heap(&mapping, block) || !is_mostly_used(block))
            continue;
        if (!gets_huge_page(room.from)) {
            huge_pages_drop();
            return;
        }
        memcpy(room.from, block, BLOCK);
        if (mremap(room.from, BLOCK, BLOCK, MREMAP_MAYMOVE | MREMAP_FIXED, block) != block)
            give_up(EXIT_DOUBT, "its memory", "cannot be moved");
        room.from += BLOCK;
    }
}

// A step's peak decides how many run at once, and must not count the heap twice.
static void forget_peak(void)
{
    const int descriptor = openat(AT_FDCWD, "/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)!write(descriptor, "5", 1);
    close(descriptor);
}

void huge_pages_copy_heap(void)
{
    if (!heap_size)
        return;
    if (!room.from)
        room_open();
    each_private_mapping(copy);
    huge_pages_drop();
    forget_peak();
}

// The kernel may take these back at any time.
void huge_pages_keep(void)
{
    if (!heap_size || room.from)
        return;
    room_open();
    size_t size = 0;
    while (room.from && size < heap_size && gets_huge_page(room.from + size))
        size += BLOCK;
    if (!size || madvise(room.from, size, MADV_FREE) != 0)
        huge_pages_drop();
}

bool huge_pages_are_kept(void)
{
    return room.from;
}
