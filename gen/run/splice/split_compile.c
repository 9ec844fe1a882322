#include "run/splice/split_compile.h"

#include "base/arena.h"
#include "formats/binary/nv_info.h"
#include "formats/ptx/scan.h"
#include "run/splice/changes.h"
#include "run/splice/renumber.h"
#include "run/splice/supported.h"

#include <string.h>
#include <sys/param.h>

#define OPTION "-split-compile"
// Made for the first kernel that uses shared memory. Before sm_100 its name is then overwritten with NULs.
#define SHARED_LIMIT ".nv.reservedSmem.cap"

// The table of names, in which ptxas enters each as it makes its symbol or section.
typedef struct {
    const char *text;
    uint32_t offset;
    bool is_erased;
} Name;

typedef VEC(Name) Names;

bool split_compile_suits(StrList command, const char *ptx)
{
    // About a quarter of a second of work.
    enum { LEAST_SIZE = 256 * 1024 };
    const char *rest = ptx;
    if (strlen(ptx) < LEAST_SIZE || !ptx_next_kernel(&rest).data || !ptx_next_kernel(&rest).data)
        return false;
    // These bring symbols whose places have not been compared.
    const StrList unknown = LIST("tcgen05.", "%reserved_smem", ".texref", ".surfref");
    EACH (word, unknown)
        if (strstr(ptx, *word))
            return false;
    return !ptx_has_indirect_call(ptx) && split_is_compared(command, str_or(ptx_banner(ptx), ""));
}

// Two even on one core, so that every machine takes the same way.
const char *split_compile_option(size_t free_cores)
{
    enum { LEAST_THREADS = 2, MOST_THREADS = 16 };
    return str_format(OPTION "=%zu", MAX(LEAST_THREADS, MIN(free_cores, MOST_THREADS)));
}

// The note ends with the options, and is padded to whole words.
static bool restore_note(const CubinEditor *cubin)
{
    ElfSection *section = editor_section(cubin, NV_TOOL_NOTE);
    const char *option = nv_tool_note(&cubin->elf, OPTION " ");
    if (!section || !option)
        return false;
    const char *rest = option + strspn(option, "0123456789 ");
    Buffer note = buffer_of(
        (Bytes){section->content.data, (size_t)(option - section->content.data) - strlen(OPTION " ")});
    buffer_add_bytes(&note, rest, strlen(rest) + 1);
    while (note.size % NV_WORD)
        buffer_add_char(&note, 0);
    const size_t size_at = offsetof(Elf64_Nhdr, n_descsz);
    const uint64_t size =
        binary_number(section->content, size_at, NV_WORD) - (section->content.size - note.size);
    const bool ok = number_put(&note, size_at, NV_WORD, size);
    section_set(section, buffer_bytes(&note));
    return ok;
}

static bool is_erased_limit(Bytes table, size_t at)
{
    size_t end = at;
    while (end < table.size && !table.data[end])
        end++;
    return end - at == sizeof SHARED_LIMIT;
}

static Names names_read(Bytes table)
{
    Names names = {0};
    for (size_t at = 0; at < table.size; at += strlen(LAST(names).text) + 1) {
        const bool is_erased = is_erased_limit(table, at);
        PUSH(&names, {is_erased ? SHARED_LIMIT : binary_string(table, at), (uint32_t)at, is_erased});
    }
    return names;
}

// The count if it is not there.
static size_t name_find(Names names, const char *text)
{
    size_t i = 0;
    while (i < names.count && !str_equal(names.items[i].text, text))
        i++;
    return i;
}

// Puts the name at `from` just behind the one at `anchor`.
static bool name_move(Names names, size_t from, size_t anchor)
{
    if (from >= names.count || anchor >= names.count)
        return false;
    const Name moved = names.items[from];
    for (; from < anchor; from++)
        names.items[from] = names.items[from + 1];
    for (; from > anchor + 1; from--)
        names.items[from] = names.items[from - 1];
    names.items[from] = moved;
    return true;
}

// In the order in which one thread compiles them.
static StrList kernels_of(const CubinEditor *cubin)
{
    StrList kernels = {0};
    EACH (section, cubin->elf.sections)
        ADD(&kernels, str_after(section->name, ".text."));
    return kernels;
}

// Whether ptxas enters this name only after it has generated the kernel's code.
static bool follows_code(const char *name, const char *kernel)
{
    return str_starts(name, "$__internal_") || str_starts(name, str_format("$%s$", kernel)) ||
           str_starts(name, ".nv.constant2.") || str_starts(name, ".nv.constant.optimizer.");
}

// Whether it, or anything that it reaches, speaks of shared memory.
static bool uses_shared_memory(const PtxModule *module, const char *kernel)
{
    Items reached = {0};
    Map seen = {0};
    const PtxItem *item = item_named(module, bytes_of(kernel));
    if (item)
        add_item(&reached, &seen, item);
    for (size_t i = 0; i < reached.count; i++) {
        if (bytes_contain(reached.items[i]->text, ".shared"))
            return true;
        const Items named = items_named(module, reached.items[i]);
        EACH (each, named)
            add_item(&reached, &seen, *each);
    }
    return false;
}

// The cubin alone does not tell the first user: with dynamic shared memory, each kernel has a section for it.
static bool place_shared_limit(const CubinEditor *cubin, StrList kernels, const char *ptx, Names names)
{
    const size_t limit = name_find(names, SHARED_LIMIT);
    if (limit == names.count)
        return true;
    const PtxModule *module = ptx_parse("", ptx);
    size_t first = 0;
    while (module && first < kernels.count && !uses_shared_memory(module, kernels.items[first]))
        first++;
    if (!module || first == kernels.count)
        return false;
    const char *kernel = kernels.items[first];
    const char *shared = str_concat(".nv.shared.", kernel);
    // A use of the symbol leaves this name behind.
    const size_t end = name_find(names, str_concat(".rel.text.", kernel));
    if (!editor_section(cubin, shared) || end >= names.count)
        return false;
    size_t last = name_find(names, shared);
    while (last + 1 < end && !follows_code(names.items[last + 1].text, kernel))
        last++;
    return name_move(names, limit, last);
}

static StrList externs_of(const CubinEditor *cubin, const char *kernel)
{
    StrList externs = {0};
    const ElfSection *section = editor_section(cubin, str_concat(".nv.info.", kernel));
    if (!section)
        return externs;
    const Bytes info = section->content;
    const NvAttributes attributes = nv_attributes(info);
    EACH (each, attributes)
        for (size_t at = 0; each->id == NV_EXTERNS && at < each->size; at += NV_WORD) {
            const uint64_t number = binary_number(info, each->offset + at, NV_WORD);
            if (number < cubin->elf.symbols.count)
                ADD(&externs, cubin->elf.symbols.items[number].name);
        }
    return externs;
}

// The global names come after all others. A function such as vprintf follows its first caller.
static bool place_externs(const CubinEditor *cubin, StrList kernels, Names names)
{
    Map globals = {0};
    EACH (symbol, cubin->elf.symbols)
        if (ELF64_ST_BIND(symbol->entry.st_info) == STB_GLOBAL)
            map_add(&globals, symbol->name);
    Map placed = {0};
    const char *last = ".nv.prototype";
    if (name_find(names, ".nv.rel.action") < names.count)
        last = ".nv.rel.action";
    EACH (kernel, kernels) {
        if (map_get(&globals, *kernel))
            last = *kernel;
        const StrList externs = externs_of(cubin, *kernel);
        EACH (name, externs) {
            if (!map_add(&placed, *name))
                continue;
            if (!name_move(names, name_find(names, *name), name_find(names, last)))
                return false;
            last = *name;
        }
    }
    EACH (symbol, cubin->elf.symbols)
        if (!symbol->is_defined && *symbol->name && !map_get(&placed, symbol->name) &&
            !str_among(symbol->name, SHARED_LIMIT " .nv.reservedSmem.offset0"))
            return false;
    return true;
}

typedef struct {
    Buffer text;
    uint32_t *offsets;    // the new, by the old
    uint32_t erased_name; // where that of a symbol without one lies; 0 if there is none
} NameTable;

static NameTable names_write(Names names, size_t table_size)
{
    NameTable table = {.offsets = arena_alloc(table_size * sizeof *table.offsets)};
    EACH (name, names) {
        table.offsets[name->offset] = (uint32_t)table.text.size;
        const size_t size = strlen(name->text) + 1;
        if (name->is_erased)
            table.erased_name = (uint32_t)table.text.size;
        buffer_add_bytes(&table.text, name->is_erased ? arena_alloc(size) : name->text, size);
    }
    return table;
}

static bool was_made_early(const ElfSymbol *symbol)
{
    if (symbol->is_defined)
        return false;
    if (!*symbol->name)
        return ELF64_ST_VISIBILITY(symbol->entry.st_other) == STV_INTERNAL;
    return str_equal(symbol->name, SHARED_LIMIT) || ELF64_ST_TYPE(symbol->entry.st_info) == STT_FUNC;
}

static uint32_t name_offset(const NameTable *names, const ElfSymbol *symbol)
{
    return was_made_early(symbol) && !*symbol->name ? names->erased_name : symbol->entry.st_name;
}

// Each such symbol goes behind the one whose name is the last before its own.
static SymbolOrder order_by_names(const NameTable *names, ElfSymbols symbols)
{
    SymbolOrder order = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (!was_made_early(&symbols.items[i]))
            PUSH(&order, i);
    for (size_t i = 0; i < symbols.count; i++) {
        if (!was_made_early(&symbols.items[i]))
            continue;
        size_t place = 0;
        uint32_t nearest = 0;
        for (size_t j = 0; j < order.count; j++) {
            const uint32_t offset = name_offset(names, &symbols.items[order.items[j]]);
            if (offset >= nearest && offset < name_offset(names, &symbols.items[i])) {
                nearest = offset;
                place = j + 1;
            }
        }
        PUSH(&order, i);
        memmove(order.items + place + 1, order.items + place,
                (order.count - 1 - place) * sizeof *order.items);
        order.items[place] = i;
    }
    return order;
}

static bool restore_symbols(const CubinEditor *cubin, ElfSection *table, const NameTable *names)
{
    if (!table)
        return true;
    const SymbolTable symbols = {.all = elf_symbols(&cubin->elf, table)};
    EACH (symbol, symbols.all) {
        if (symbol->entry.st_name >= names->text.size)
            return false;
        symbol->entry.st_name = names->offsets[symbol->entry.st_name];
    }
    symbols_write(&symbols, table);
    return symbols_reorder(cubin, table, order_by_names(names, symbols.all));
}

Bytes split_compile_restore(Bytes file, const char *ptx)
{
    static const Bytes none = {"", 0};
    CubinEditor cubin;
    if (!editor_read(file, &cubin) || !editor_section(&cubin, ".strtab"))
        return none;
    const ElfSection *old = editor_section(&cubin, ".strtab");
    const Names names = names_read(old->content);
    const StrList kernels = kernels_of(&cubin);
    if (!place_shared_limit(&cubin, kernels, ptx, names) || !place_externs(&cubin, kernels, names))
        return none;
    const NameTable table = names_write(names, old->content.size);
    if (!table.text.data || table.text.size != old->content.size || !restore_note(&cubin) ||
        !restore_symbols(&cubin, editor_section(&cubin, ".symtab"), &table) ||
        !restore_symbols(&cubin, editor_section(&cubin, ".nv.merc.symtab"), &table))
        return none;
    // The editor takes the names from the file as it was read.
    const Buffer renamed = buffer_of(file);
    memcpy(renamed.data + old->header.sh_offset, table.text.data, table.text.size);
    cubin.elf.file = buffer_bytes(&renamed);
    return editor_write(&cubin);
}
