// The library that `cuninja time --against` names in LD_AUDIT. The dynamic loader shows it each program and
// library before any of that runs. Where one holds the fatbin N.edited of the folder CUNINJA_SWAPS, this
// points it at N.SIDE instead, in memory alone. Both sides go through it, so that they differ in nothing but
// their code.
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRAPPER_MAGIC = 0x466243b1 };

// As in the toolkit's fatbinary_section.h.
typedef struct {
    int32_t magic, version;
    uint64_t fatbin, parts;
} Wrapper;

typedef struct {
    const char *data;
    size_t size;
} Bytes;

typedef struct {
    uintptr_t base;
    Bytes file;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    const Elf64_Shdr *sections;
} Object;

static Bytes map_file(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *data = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0)
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (file >= 0)
        close(file);
    return data == MAP_FAILED ? (Bytes){0} : (Bytes){data, (size_t)status.st_size};
}

static void unmap(Bytes bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

static Bytes map_fatbin(size_t number, const char *side)
{
    char *path = NULL;
    if (asprintf(&path, "%s/%zu.%s", getenv("CUNINJA_SWAPS"), number, side) < 0)
        return (Bytes){0};
    const Bytes bytes = map_file(path);
    free(path);
    return bytes;
}

static const Elf64_Phdr *segment_with(const Object *object, uint64_t address, size_t size)
{
    for (size_t i = 0; i < object->header->e_phnum; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address + size <= segment->p_vaddr + segment->p_filesz)
            return segment;
    }
    return NULL;
}

static bool overwrite(const Object *object, uint64_t address, uint64_t value)
{
    const Elf64_Phdr *segment = segment_with(object, address, sizeof value);
    const uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((object->base + address) / size * size);
    if (!segment || mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    memcpy((void *)(object->base + address), &value, sizeof value);
    return mprotect(page, size,
                    PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                        (segment->p_flags & PF_X ? PROT_EXEC : 0)) == 0;
}

// A fatbin is a header and a run of entries, each a header and an image.
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t body_size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t image_size;
} EntryHeader;

// Empty if there is no whole fatbin at `address`.
static Bytes fatbin_at(const Object *object, uint64_t address)
{
    const FatbinHeader *header = (const FatbinHeader *)(object->base + address);
    if (!segment_with(object, address, sizeof *header))
        return (Bytes){0};
    const size_t size = header->header_size + header->body_size;
    return segment_with(object, address, size) ? (Bytes){(const char *)header, size} : (Bytes){0};
}

// Empty after the last one. `at` starts as 0.
static Bytes next_image(Bytes fatbin, size_t *at)
{
    if (!*at && fatbin.size >= sizeof(FatbinHeader))
        *at = ((const FatbinHeader *)fatbin.data)->header_size;
    if (*at + sizeof(EntryHeader) > fatbin.size)
        return (Bytes){0};
    const EntryHeader *entry = (const EntryHeader *)(fatbin.data + *at);
    *at += entry->header_size + entry->image_size;
    return *at > fatbin.size ? (Bytes){0} : (Bytes){(const char *)entry + entry->header_size, entry->image_size};
}

// The headers do not count: with line information, those of a device link name its input files.
static bool have_same_images(Bytes first, Bytes second)
{
    size_t in_first = 0;
    size_t in_second = 0;
    for (size_t count = 0;; count++) {
        const Bytes a = next_image(first, &in_first);
        const Bytes b = next_image(second, &in_second);
        if (!a.size && !b.size)
            return count > 0;
        if (a.size != b.size || memcmp(a.data, b.data, a.size) != 0)
            return false;
    }
}

// `slot` is where the object says, relative to its base, where a fatbin lies.
static void swap(const Object *object, uint64_t slot)
{
    const Bytes own = fatbin_at(object, *(const uint64_t *)(object->base + slot));
    for (size_t number = 0;; number++) {
        const Bytes edited = map_fatbin(number, "edited");
        if (!edited.size)
            return;
        const bool is_it = have_same_images(own, edited);
        unmap(edited);
        if (!is_it)
            continue;
        const Bytes other = map_fatbin(number, getenv("CUNINJA_SWAP_SIDE"));
        if (!other.size || !overwrite(object, slot, (uintptr_t)other.data - object->base))
            return;
        // In the format of gen/inspect/timing/launches.h.
        const int log = open(getenv("CUNINJA_LAUNCHES"), O_WRONLY | O_APPEND | O_CLOEXEC);
        if (log >= 0) {
            dprintf(log, "\nswapped %zu\n", number);
            close(log);
        }
        return;
    }
}

// A pointer's value stands in its relocation, or in its own place if it has none with an addend.
static void swap_all(const Object *object, const Elf64_Shdr *wrappers)
{
    const size_t count = wrappers->sh_size / sizeof(Wrapper);
    uint64_t *slots = calloc(count, sizeof *slots);
    for (size_t i = 0; slots && i < count; i++)
        slots[i] = wrappers->sh_addr + i * sizeof(Wrapper) + offsetof(Wrapper, fatbin);
    for (size_t i = 0; slots && i < object->header->e_shnum; i++) {
        const Elf64_Shdr *section = &object->sections[i];
        if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
            continue;
        for (uint64_t at = section->sh_addr; at < section->sh_addr + section->sh_size;
             at += sizeof(Elf64_Rela)) {
            const uint64_t place = ((const Elf64_Rela *)(object->base + at))->r_offset - wrappers->sh_addr;
            if (place / sizeof(Wrapper) < count && place % sizeof(Wrapper) == offsetof(Wrapper, fatbin))
                slots[place / sizeof(Wrapper)] = at + offsetof(Elf64_Rela, r_addend);
        }
    }
    for (size_t i = 0; slots && i < count; i++)
        if (((const Wrapper *)(object->base + wrappers->sh_addr))[i].magic == WRAPPER_MAGIC)
            swap(object, slots[i]);
    free(slots);
}

// False unless the file is the one that is loaded, and has its sections.
static bool read_headers(const struct link_map *map, Object *object)
{
    const Elf64_Ehdr *header = object->header = (const Elf64_Ehdr *)object->file.data;
    if (object->file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shstrndx >= header->e_shnum ||
        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > object->file.size)
        return false;
    object->segments = (const Elf64_Phdr *)(object->file.data + header->e_phoff);
    object->sections = (const Elf64_Shdr *)(object->file.data + header->e_shoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (object->segments[i].p_type == PT_DYNAMIC)
            return object->base + object->segments[i].p_vaddr == (uintptr_t)map->l_ld;
    return false;
}

unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    if (!getenv("CUNINJA_SWAPS") || !getenv("CUNINJA_SWAP_SIDE") || !getenv("CUNINJA_LAUNCHES"))
        return 0;
    Object object = {map->l_addr, map_file(*map->l_name ? map->l_name : "/proc/self/exe")};
    if (read_headers(map, &object)) {
        const char *names = object.file.data + object.sections[object.header->e_shstrndx].sh_offset;
        for (size_t i = 0; i < object.header->e_shnum; i++)
            if (strcmp(names + object.sections[i].sh_name, ".nvFatBinSegment") == 0)
                swap_all(&object, &object.sections[i]);
    }
    unmap(object.file);
    return 0;
}
