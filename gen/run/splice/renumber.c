#include "run/splice/renumber.h"

#include "base/arena.h"
#include "formats/binary/nv_info.h"

typedef struct {
    const uint32_t *numbers; // the new, by the old
    size_t count;
} Renumbering;

static bool renumber(Renumbering map, uint64_t old, uint32_t *number)
{
    if (old >= map.count)
        return false;
    *number = map.numbers[old];
    return true;
}

static bool renumber_word(Renumbering map, Buffer *content, size_t offset)
{
    uint32_t number = 0;
    return renumber(map, binary_number(buffer_bytes(content), offset, NV_WORD), &number) &&
           number_put(content, offset, NV_WORD, number);
}

static bool renumber_attributes(Renumbering map, ElfSection *section)
{
    Buffer out = buffer_of(section->content);
    const NvAttributes attributes = nv_attributes(section->content);
    EACH (each, attributes) {
        if (!nv_attribute_is_known(each->id))
            return false;
        for (size_t at = 0; at < nv_symbols_size(each); at += NV_WORD)
            if (!renumber_word(map, &out, each->offset + at))
                return false;
    }
    section_set(section, buffer_bytes(&out));
    return true;
}

// Negative numbers part its lists.
static bool renumber_calls(Renumbering map, ElfSection *section)
{
    Buffer out = buffer_of(section->content);
    for (size_t at = 0; at < out.size; at += NV_WORD)
        if (binary_number(section->content, at, NV_WORD) <= INT32_MAX && !renumber_word(map, &out, at))
            return false;
    section_set(section, buffer_bytes(&out));
    return true;
}

static bool renumber_relocations(Renumbering map, ElfSection *section)
{
    const Relocations relocations = relocations_read(section);
    EACH (relocation, relocations) {
        uint32_t number = 0;
        if (!renumber(map, ELF64_R_SYM(relocation->r_info), &number))
            return false;
        relocation->r_info = ELF64_R_INFO(number, ELF64_R_TYPE(relocation->r_info));
    }
    relocations_write(relocations, section);
    return true;
}

static bool renumber_section(Renumbering map, ElfSection *section)
{
    const char *name = str_or(str_after(section->name, ".nv.merc"), section->name);
    if (section_has_relocations(section))
        return renumber_relocations(map, section);
    if (str_starts(name, ".nv.info"))
        return renumber_attributes(map, section);
    if (str_equal(name, NV_CALL_GRAPH))
        return renumber_calls(map, section);
    uint32_t number = 0;
    if ((!str_starts(name, ".text.") && !str_starts(name, ".nv.capmerc.text.")) ||
        !renumber(map, section->header.sh_info & CODE_SYMBOL_MASK, &number))
        return false;
    section->header.sh_info = (section->header.sh_info & ~(uint32_t)CODE_SYMBOL_MASK) | number;
    return true;
}

bool symbols_reorder(const CubinEditor *cubin, ElfSection *table, SymbolOrder order)
{
    uint32_t *numbers = arena_alloc(order.count * sizeof *numbers);
    Buffer out = {0};
    for (size_t i = 0; i < order.count; i++) {
        numbers[order.items[i]] = (uint32_t)i;
        const Bytes entry =
            binary_slice(table->content, order.items[i] * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
        buffer_add_bytes(&out, entry.data, entry.size);
    }
    if (bytes_equal(buffer_bytes(&out), table->content))
        return true;
    section_set(table, buffer_bytes(&out));
    EACH (section, cubin->elf.sections)
        if (section->header.sh_link == editor_index(cubin, table) &&
            !renumber_section((Renumbering){numbers, order.count}, section))
            return false;
    return true;
}
