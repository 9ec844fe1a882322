#include "splice/image.h"

#include "base/arena.h"
#include "binary/elf.h"

#include <string.h>

// From sm_100 on, a cubin holds a second form of its code, with sections of these types.
enum { SECOND_RELOCATIONS = SHT_LOPROC + 0x82, SECOND_SHARED = SHT_LOPROC + 0x15 };
enum { LARGEST_ALIGNMENT = 1 << 16, TABLE_ALIGNMENT = 8 };

static bool copy_out(Bytes file, uint64_t offset, void *to, size_t size)
{
    const Bytes part = binary_slice(file, offset, size);
    memcpy(to, part.data, part.size);
    return part.size == size;
}

static bool takes_room(const Elf64_Shdr *header)
{
    return header->sh_type != SHT_NOBITS && header->sh_type != SECOND_SHARED;
}

static uint64_t size_in_file(const Elf64_Shdr *header)
{
    return takes_room(header) ? header->sh_size : 0;
}

bool image_read(Bytes file, Image *image)
{
    *image = (Image){.file = file};
    const Elf64_Ehdr *header = &image->header;
    const Elf elf = elf_read(file);
    if (!copy_out(file, 0, &image->header, sizeof *header) || header->e_machine != EM_CUDA ||
        header->e_type != ET_EXEC || !header->e_shnum || header->e_shnum >= SHN_LORESERVE ||
        header->e_shnum != elf.sections.count)
        return false;
    for (size_t i = 0; i < elf.sections.count; i++) {
        Section section = {.name = elf.sections.items[i].name};
        if (!copy_out(file, header->e_shoff + i * sizeof section.was, &section.was, sizeof section.was))
            return false;
        section.header = section.was;
        section.content = binary_slice(file, section.was.sh_offset, size_in_file(&section.was));
        if (section.content.size != size_in_file(&section.was) || section.was.sh_offset > file.size ||
            section.was.sh_addralign > LARGEST_ALIGNMENT)
            return false;
        PUSH(&image->sections, section);
    }
    EACH (section, image->sections) {
        if (image_section(image, section->name))
            return false;
        map_put(&image->by_name, section->name, section);
    }
    return true;
}

Section *image_section(const Image *image, const char *name)
{
    return map_get(&image->by_name, name);
}

size_t image_index(const Image *image, const Section *section)
{
    return (size_t)(section - image->sections.items);
}

void section_set(Section *section, Bytes content)
{
    section->content = content;
    section->header.sh_size = content.size;
}

static uint64_t aligned(uint64_t offset, uint64_t alignment)
{
    if (alignment < 2)
        return offset;
    return (offset + alignment - 1) / alignment * alignment;
}

static void pad(Buffer *out, uint64_t alignment)
{
    for (uint64_t missing = aligned(out->size, alignment) - out->size; missing; missing--)
        buffer_add_char(out, 0);
}

// The second form shares the first one's data. Returns the earlier section with the same bytes, or 0.
static size_t original_of(const Image *image, size_t index)
{
    const Section *section = &image->sections.items[index];
    if (!str_starts(section->name, ".nv.merc."))
        return 0;
    for (size_t i = 1; i < index; i++) {
        const Elf64_Shdr *earlier = &image->sections.items[i].was;
        if (earlier->sh_offset == section->was.sh_offset && earlier->sh_size == section->was.sh_size &&
            size_in_file(earlier))
            return i;
    }
    return 0;
}

// Extends a segment that starts at or before the section.
static void cover(Elf64_Phdr *segment, const Elf64_Shdr *section)
{
    uint64_t beyond_file = segment->p_memsz - segment->p_filesz;
    if (!takes_room(section))
        beyond_file = aligned(beyond_file, section->sh_addralign) + section->sh_size;
    segment->p_filesz = section->sh_offset + size_in_file(section) - segment->p_offset;
    segment->p_memsz = segment->p_filesz + beyond_file;
}

static bool can_hold(const Elf64_Phdr *segment, const Elf64_Shdr *section)
{
    return (section->sh_flags & SHF_ALLOC) && !(section->sh_flags & SHF_WRITE) == !(segment->p_flags & PF_W);
}

// A segment names no sections, so take the longest run of them that gave its old sizes.
static bool move_segment(const Image *image, const Elf64_Shdr *placed, Elf64_Phdr *segment)
{
    const Elf64_Phdr old = *segment;
    const Section *sections = image->sections.items;
    size_t i = 1;
    while (i < image->sections.count &&
           !(can_hold(&old, &sections[i].was) && sections[i].was.sh_offset == old.p_offset))
        i++;
    if (i == image->sections.count)
        return false;
    Elf64_Phdr before = {.p_offset = old.p_offset};
    Elf64_Phdr after = old;
    after.p_offset = placed[i].sh_offset;
    after.p_filesz = after.p_memsz = 0;
    bool found = false;
    for (; i < image->sections.count && can_hold(&old, &sections[i].was); i++) {
        cover(&before, &sections[i].was);
        cover(&after, &placed[i]);
        if (before.p_filesz == old.p_filesz && before.p_memsz == old.p_memsz) {
            *segment = after;
            found = true;
        }
    }
    return found;
}

static bool add_segments(const Image *image, const Elf64_Shdr *placed, Buffer *out)
{
    const uint64_t start = out->size;
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!copy_out(image->file, image->header.e_phoff + i * sizeof segment, &segment, sizeof segment))
            return false;
        if (segment.p_offset == image->header.e_phoff)
            segment.p_offset = start;
        else if (segment.p_offset && !move_segment(image, placed, &segment))
            return false;
        buffer_add_bytes(out, (const char *)&segment, sizeof segment);
    }
    return true;
}

Bytes image_write(const Image *image)
{
    const Section *symbols = image_section(image, ".symtab");
    if (!symbols || symbols->was.sh_offset < sizeof image->header)
        return (Bytes){"", 0};
    // Before the symbols lie the names, which never change, with gaps that follow no rule.
    Buffer out = buffer_of(binary_slice(image->file, 0, symbols->was.sh_offset));
    Elf64_Shdr *placed = arena_alloc(image->sections.count * sizeof *placed);
    for (size_t i = 0; i < image->sections.count; i++) {
        const Section *section = &image->sections.items[i];
        placed[i] = section->header;
        if (section < symbols)
            continue;
        const size_t original = original_of(image, i);
        if (original) {
            placed[i].sh_offset = placed[original].sh_offset;
            placed[i].sh_size = placed[original].sh_size;
            continue;
        }
        pad(&out, section->header.sh_addralign);
        placed[i].sh_offset = out.size;
        buffer_add_bytes(&out, section->content.data, section->content.size);
    }
    pad(&out, TABLE_ALIGNMENT);
    Elf64_Ehdr header = image->header;
    header.e_shoff = out.size;
    buffer_add_bytes(&out, (const char *)placed, image->sections.count * sizeof *placed);
    if (header.e_phoff)
        header.e_phoff = out.size;
    if (!add_segments(image, placed, &out))
        return (Bytes){"", 0};
    memcpy(out.data, &header, sizeof header);
    return buffer_bytes(&out);
}

// ptxas numbers its helpers, such as the slow path of a division, through the whole file.
static const char *without_serial_number(const char *name)
{
    const char *rest = str_after(name, "$__internal_");
    if (!rest)
        return name;
    return rest + strspn(rest, "0123456789");
}

Symbols symbols_read(const Image *image, const Section *table)
{
    Symbols symbols = {0};
    if (!table || table->header.sh_link >= image->sections.count)
        return symbols;
    const Bytes names = image->sections.items[table->header.sh_link].content;
    Symbol symbol;
    for (size_t at = 0; copy_out(table->content, at, &symbol.entry, sizeof symbol.entry);
         at += sizeof symbol.entry) {
        const char *home = "";
        if (symbol.entry.st_shndx < image->sections.count)
            home = image->sections.items[symbol.entry.st_shndx].name;
        symbol.name = binary_string(names, symbol.entry.st_name);
        symbol.key = str_format("%s %s", home, without_serial_number(symbol.name));
        PUSH(&symbols.all, symbol);
    }
    Map seen = {0};
    EACH (each, symbols.all)
        map_put(&symbols.by_key, each->key, map_add(&seen, each->key) ? each : NULL);
    return symbols;
}

void symbols_write(const Symbols *symbols, Section *table)
{
    Buffer out = {0};
    EACH (symbol, symbols->all)
        buffer_add_bytes(&out, (const char *)&symbol->entry, sizeof symbol->entry);
    section_set(table, buffer_bytes(&out));
}

bool symbols_translate(const Symbols *from, const Symbols *to, uint64_t number, uint32_t *translated)
{
    *translated = 0;
    if (!number)
        return true;
    if (number >= from->all.count)
        return false;
    const char *key = from->all.items[number].key;
    const Symbol *found = map_get(&to->by_key, key);
    if (!found || !map_get(&from->by_key, key))
        return false;
    *translated = (uint32_t)(found - to->all.items);
    return true;
}

bool section_has_addends(const Section *section)
{
    return section->header.sh_type == SHT_RELA || section->header.sh_type == SECOND_RELOCATIONS;
}

bool section_has_relocations(const Section *section)
{
    return section->header.sh_type == SHT_REL || section_has_addends(section);
}

static size_t relocation_size(const Section *section)
{
    return section_has_addends(section) ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

Relocations relocations_read(const Section *section)
{
    Relocations relocations = {0};
    if (!section)
        return relocations;
    const size_t size = relocation_size(section);
    Elf64_Rela relocation = {0};
    for (size_t at = 0; copy_out(section->content, at, &relocation, size); at += size)
        PUSH(&relocations, relocation);
    return relocations;
}

void relocations_write(Relocations relocations, Section *section)
{
    Buffer out = {0};
    EACH (relocation, relocations)
        buffer_add_bytes(&out, (const char *)relocation, relocation_size(section));
    section_set(section, buffer_bytes(&out));
}

bool number_put(Buffer *buffer, uint64_t offset, size_t size, uint64_t number)
{
    if (offset > buffer->size || size > buffer->size - offset)
        return false;
    for (size_t i = 0; i < size; i++, number >>= 8)
        buffer->data[offset + i] = (char)(number & UINT8_MAX);
    return true;
}

Buffer buffer_of(Bytes bytes)
{
    Buffer buffer = {0};
    buffer_add_bytes(&buffer, bytes.data, bytes.size);
    return buffer;
}
