#include "run/splice/graft.h"

#include "formats/binary/nv_info.h"
#include "run/splice/pair.h"

// From sm_100 on, a cubin holds each function in a second form too.
typedef struct {
    const char *code, *symbols, *info, *frames, *source_lines, *ptx_lines;
    bool starts_with_first_form; // with the number of that one's section
} Form;

static const Form forms[] = {
    {".text.", ".symtab", ".nv.info", ".debug_frame", ".debug_line", ".nv_debug_line_sass", false},
    {".nv.capmerc.text.", ".nv.merc.symtab", ".nv.merc.nv.info", ".nv.merc.debug_frame",
     ".nv.merc.debug_line", ".nv.merc.nv_debug_line_sass", true},
};

static const NvAttribute *find_attribute(NvAttributes attributes, uint8_t wanted)
{
    EACH (attribute, attributes)
        if (attribute->id == wanted)
            return attribute;
    return NULL;
}

static bool translate(const Graft *pair, uint64_t number, uint32_t *translated)
{
    return symbols_translate(&pair->donor.symbols, &pair->target.symbols, number, translated);
}

static bool graft_attributes(const Graft *pair, ElfSection *to, const ElfSection *from)
{
    const NvAttributes old = nv_attributes(to->content);
    const NvAttributes attributes = nv_attributes(from->content);
    Buffer out = buffer_of(from->content);
    EACH (each, attributes) {
        // An unknown one may hold a symbol's number. If the old code had it too, that would have shown.
        if (!nv_attribute_is_known(each->id) && !find_attribute(old, each->id))
            return false;
        const size_t end = each->offset + nv_symbols_size(each);
        uint32_t symbol = 0;
        for (size_t at = each->offset; at < end; at += NV_WORD)
            if (!translate(pair, binary_number(from->content, at, NV_WORD), &symbol) ||
                !number_put(&out, at, NV_WORD, symbol))
                return false;
    }
    section_set(to, buffer_bytes(&out));
    return true;
}

static bool graft_section(const Graft *pair, const Form *form, ElfSection *to, const ElfSection *from)
{
    if (to->header.sh_type != from->header.sh_type)
        return false;
    to->header.sh_flags = from->header.sh_flags;
    to->header.sh_addralign = from->header.sh_addralign;
    if (str_starts(to->name, form->info))
        return graft_attributes(pair, to, from);
    if (section_has_relocations(to)) {
        const Relocations relocations = relocations_read(from);
        EACH (relocation, relocations)
            if (!translate_relocation(pair, relocation))
                return false;
        relocations_write(relocations, to);
        return true;
    }
    Buffer content = buffer_of(from->content);
    if (editor_index(&pair->target.cubin, to) == pair->target.code) {
        to->header.sh_info =
            (to->header.sh_info & CODE_SYMBOL_MASK) | (from->header.sh_info & ~(uint32_t)CODE_SYMBOL_MASK);
        if (form->starts_with_first_form &&
            !number_put(&content, 0, NV_WORD, binary_number(to->content, 0, NV_WORD)))
            return false;
    }
    to->content = buffer_bytes(&content);
    to->header.sh_size = from->header.sh_size;
    return true;
}

// Its code, the sections that point to that, and their relocations.
static bool is_functions(const GraftSide *side, size_t index)
{
    enum { LONGEST_CHAIN = 3 };
    for (size_t i = 0; i < LONGEST_CHAIN && index && index < side->cubin.elf.sections.count; i++) {
        if (index == side->code)
            return true;
        const ElfSection *section = &side->cubin.elf.sections.items[index];
        if (section->header.sh_flags & SHF_EXECINSTR || str_starts(section->name, forms[1].code))
            return false;
        if (section->header.sh_type == SHT_SYMTAB || str_equal(section->name, forms[1].symbols))
            return false;
        index = section->header.sh_info;
    }
    return false;
}

static StrList own_sections(const GraftSide *side)
{
    StrList names = {0};
    for (size_t i = 0; i < side->cubin.elf.sections.count; i++)
        if (is_functions(side, i))
            ADD(&names, side->cubin.elf.sections.items[i].name);
    list_sort(&names);
    return names;
}

static bool graft_sections(const Graft *pair, const Form *form)
{
    const StrList names = own_sections(&pair->donor);
    if (!list_equal(names, own_sections(&pair->target)))
        return false;
    EACH (name, names)
        if (!graft_section(pair, form, editor_section(&pair->target.cubin, *name),
                           editor_section(&pair->donor.cubin, *name)))
            return false;
    return true;
}

static bool graft_symbols(Graft *pair)
{
    size_t in_target = 0;
    size_t in_donor = 0;
    EACH (symbol, pair->target.symbols.all)
        if (is_functions(&pair->target, symbol->entry.st_shndx))
            in_target++;
    for (size_t i = 0; i < pair->donor.symbols.all.count; i++) {
        const Elf64_Sym *from = &pair->donor.symbols.all.items[i].entry;
        uint32_t number = 0;
        if (!is_functions(&pair->donor, from->st_shndx))
            continue;
        if (!translate(pair, i, &number))
            return false;
        Elf64_Sym *to = &pair->target.symbols.all.items[number].entry;
        to->st_value = from->st_value;
        to->st_size = from->st_size;
        in_donor++;
    }
    return in_donor == in_target;
}

// The function's own records in the file's .nv.info.
static NvAttributes amounts(const GraftSide *side, Bytes info)
{
    const NvAttributes all = nv_attributes(info);
    NvAttributes own = {0};
    EACH (each, all) {
        const uint64_t symbol = binary_number(info, each->offset, NV_WORD);
        if (nv_attribute_is_amount(each->id) && symbol < side->symbols.all.count &&
            side->symbols.all.items[symbol].entry.st_shndx == side->code)
            PUSH(&own, *each);
    }
    return own;
}

static bool graft_amounts(const Graft *pair, const char *name)
{
    ElfSection *to = editor_section(&pair->target.cubin, name);
    const ElfSection *from = editor_section(&pair->donor.cubin, name);
    if (!to || !from)
        return false;
    const NvAttributes old = amounts(&pair->target, to->content);
    const NvAttributes new = amounts(&pair->donor, from->content);
    if (old.count != new.count)
        return false;
    Buffer out = buffer_of(to->content);
    for (size_t i = 0; i < new.count; i++) {
        const size_t here = old.items[i].offset;
        const size_t there = new.items[i].offset;
        uint32_t symbol = 0;
        if (old.items[i].id != new.items[i].id ||
            !translate(pair, binary_number(from->content, there, NV_WORD), &symbol) ||
            symbol != binary_number(to->content, here, NV_WORD) ||
            !number_put(&out, here + NV_WORD, NV_WORD,
                        binary_number(from->content, there + NV_WORD, NV_WORD)))
            return false;
    }
    section_set(to, buffer_bytes(&out));
    return true;
}

static bool graft_form(Graft *pair, const Form *form, StrList functions, LineChanges lines)
{
    ElfSection *table = editor_section(&pair->target.cubin, form->symbols);
    const ElfSection *donors_table = editor_section(&pair->donor.cubin, form->symbols);
    if (!table || !donors_table)
        return !table && !donors_table;
    pair->target.symbols = symbols_read(&pair->target.cubin, table);
    pair->donor.symbols = symbols_read(&pair->donor.cubin, donors_table);
    EACH (function, functions) {
        const char *name = str_concat(form->code, *function);
        const ElfSection *to = editor_section(&pair->target.cubin, name);
        const ElfSection *from = editor_section(&pair->donor.cubin, name);
        // In whole-program code, each kernel has its own copy of a device function.
        if (!to && !from)
            continue;
        if (!to || !from)
            return false;
        pair->target.code = editor_index(&pair->target.cubin, to);
        pair->donor.code = editor_index(&pair->donor.cubin, from);
        if (!graft_sections(pair, form) || !graft_symbols(pair) || !graft_amounts(pair, form->info) ||
            !graft_frames(pair, form->frames))
            return false;
    }
    symbols_write(&pair->target.symbols, table);
    return graft_line_table(pair, form->source_lines, functions, (LineChanges){0}) &&
           graft_line_table(pair, form->ptx_lines, functions, lines);
}

Bytes graft(Bytes target, Bytes donor, StrList functions, LineChanges lines)
{
    Graft pair = {0};
    if (!editor_read(target, &pair.target.cubin) || !editor_read(donor, &pair.donor.cubin) ||
        !graft_ptx_text(&pair, lines))
        return (Bytes){"", 0};
    for (size_t i = 0; i < COUNT(forms); i++)
        if (!graft_form(&pair, &forms[i], functions, lines))
            return (Bytes){"", 0};
    return editor_write(&pair.target.cubin);
}
