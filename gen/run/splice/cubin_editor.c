#include "run/splice/cubin_editor.h"

#include "base/arena.h"

#include <string.h>

// From sm_100 on, a cubin holds a second form of its code, with sections of these types.
enum { SECOND_RELOCATIONS = SHT_LOPROC + 0x82, SECOND_SHARED = SHT_LOPROC + 0x15 };
enum { LARGEST_ALIGNMENT = 1 << 16, TABLE_ALIGNMENT = 8 };

// In the second form, a kernel's shared memory takes none, but what the file reserves for tcgen05 does.
static bool takes_room(const Elf64_Shdr *header)
{
    return header->sh_type != SHT_NOBITS && (header->sh_type != SECOND_SHARED || !header->sh_info);
}

static uint64_t size_in_file(const Elf64_Shdr *header)
{
    return takes_room(header) ? header->sh_size : 0;
}

bool editor_read(Bytes file, CubinEditor *cubin)
{
    *cubin = (CubinEditor){.elf = elf_read(file)};
    const Elf64_Ehdr *header = &cubin->elf.header;
    if (header->e_machine != EM_CUDA || header->e_type != ET_EXEC || !header->e_shnum ||
        header->e_shnum >= SHN_LORESERVE || header->e_shnum != cubin->elf.sections.count)
        return false;
    Elf64_Shdr *was = arena_alloc(header->e_shnum * sizeof *was);
    cubin->was = was;
    EACH (section, cubin->elf.sections) {
        *was++ = section->header;
        if (!takes_room(&section->header))
            section->content.size = 0;
        if (section->content.size != size_in_file(&section->header) ||
            section->header.sh_offset > file.size || section->header.sh_addralign > LARGEST_ALIGNMENT ||
            editor_section(cubin, section->name))
            return false;
        map_put(&cubin->by_name, section->name, section);
    }
    return true;
}

ElfSection *editor_section(const CubinEditor *cubin, const char *name)
{
    return map_get(&cubin->by_name, name);
}

size_t editor_index(const CubinEditor *cubin, const ElfSection *section)
{
    return (size_t)(section - cubin->elf.sections.items);
}

void section_set(ElfSection *section, Bytes content)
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
static size_t original_of(const CubinEditor *cubin, size_t index)
{
    const Elf64_Shdr *own = &cubin->was[index];
    if (!str_starts(cubin->elf.sections.items[index].name, ".nv.merc."))
        return 0;
    for (size_t i = 1; i < index; i++) {
        const Elf64_Shdr *earlier = &cubin->was[i];
        if (earlier->sh_offset == own->sh_offset && earlier->sh_size == own->sh_size && size_in_file(earlier))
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
static bool move_segment(const CubinEditor *cubin, const Elf64_Shdr *placed, Elf64_Phdr *segment)
{
    const Elf64_Phdr old = *segment;
    size_t i = 1;
    while (i < cubin->elf.sections.count &&
           !(can_hold(&old, &cubin->was[i]) && cubin->was[i].sh_offset == old.p_offset))
        i++;
    if (i == cubin->elf.sections.count)
        return false;
    Elf64_Phdr before = {.p_offset = old.p_offset};
    Elf64_Phdr after = old;
    after.p_offset = placed[i].sh_offset;
    after.p_filesz = after.p_memsz = 0;
    bool found = false;
    for (; i < cubin->elf.sections.count && can_hold(&old, &cubin->was[i]); i++) {
        cover(&before, &cubin->was[i]);
        cover(&after, &placed[i]);
        if (before.p_filesz == old.p_filesz && before.p_memsz == old.p_memsz) {
            *segment = after;
            found = true;
        }
    }
    return found;
}

static bool add_segments(const CubinEditor *cubin, const Elf64_Shdr *placed, Buffer *out)
{
    const uint64_t start = out->size;
    for (size_t i = 0; i < cubin->elf.header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!binary_copy(cubin->elf.file, cubin->elf.header.e_phoff + i * sizeof segment, &segment,
                         sizeof segment))
            return false;
        if (segment.p_offset == cubin->elf.header.e_phoff)
            segment.p_offset = start;
        else if (segment.p_offset && !move_segment(cubin, placed, &segment))
            return false;
        buffer_add_bytes(out, (const char *)&segment, sizeof segment);
    }
    return true;
}

Bytes editor_write(const CubinEditor *cubin)
{
    const ElfSection *symbols = editor_section(cubin, ".symtab");
    if (!symbols || symbols->header.sh_offset < sizeof cubin->elf.header)
        return (Bytes){"", 0};
    // Before the symbols lie the names, which never change, with gaps that follow no rule.
    Buffer out = buffer_of(binary_slice(cubin->elf.file, 0, symbols->header.sh_offset));
    Elf64_Shdr *placed = arena_alloc(cubin->elf.sections.count * sizeof *placed);
    for (size_t i = 0; i < cubin->elf.sections.count; i++) {
        const ElfSection *section = &cubin->elf.sections.items[i];
        placed[i] = section->header;
        if (section < symbols)
            continue;
        const size_t original = original_of(cubin, i);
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
    Elf64_Ehdr header = cubin->elf.header;
    header.e_shoff = out.size;
    buffer_add_bytes(&out, (const char *)placed, cubin->elf.sections.count * sizeof *placed);
    if (header.e_phoff)
        header.e_phoff = out.size;
    if (!add_segments(cubin, placed, &out))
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

SymbolTable symbols_read(const CubinEditor *cubin, const ElfSection *table)
{
    SymbolTable symbols = {.all = elf_symbols(&cubin->elf, table)};
    Map seen = {0};
    EACH (symbol, symbols.all) {
        const char *home = "";
        if (symbol->entry.st_shndx < cubin->elf.sections.count)
            home = cubin->elf.sections.items[symbol->entry.st_shndx].name;
        const char *key = str_format("%s %s", home, without_serial_number(symbol->name));
        ADD(&symbols.keys, key);
        map_put(&symbols.by_key, key, map_add(&seen, key) ? symbol : NULL);
    }
    return symbols;
}

void symbols_write(const SymbolTable *symbols, ElfSection *table)
{
    Buffer out = {0};
    EACH (symbol, symbols->all)
        buffer_add_bytes(&out, (const char *)&symbol->entry, sizeof symbol->entry);
    section_set(table, buffer_bytes(&out));
}

bool symbols_translate(const SymbolTable *from, const SymbolTable *to, uint64_t number, uint32_t *translated)
{
    *translated = 0;
    if (!number)
        return true;
    if (number >= from->all.count)
        return false;
    const char *key = from->keys.items[number];
    const ElfSymbol *found = map_get(&to->by_key, key);
    if (!found || !map_get(&from->by_key, key))
        return false;
    *translated = (uint32_t)(found - to->all.items);
    return true;
}

bool section_has_addends(const ElfSection *section)
{
    return section->header.sh_type == SHT_RELA || section->header.sh_type == SECOND_RELOCATIONS;
}

bool section_has_relocations(const ElfSection *section)
{
    return section->header.sh_type == SHT_REL || section_has_addends(section);
}

static size_t relocation_size(const ElfSection *section)
{
    return section_has_addends(section) ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

Relocations relocations_read(const ElfSection *section)
{
    Relocations relocations = {0};
    if (!section)
        return relocations;
    const size_t size = relocation_size(section);
    Elf64_Rela relocation = {0};
    for (size_t at = 0; binary_copy(section->content, at, &relocation, size); at += size)
        PUSH(&relocations, relocation);
    return relocations;
}

void relocations_write(Relocations relocations, ElfSection *section)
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
