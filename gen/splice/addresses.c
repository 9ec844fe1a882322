#include "splice/addresses.h"

#include "binary/elf.h"
#include "splice/image.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *place;
} Address;

typedef VEC(Address) Addresses;

static bool read_symbols(Bytes cubin, Image *image, Symbols *symbols)
{
    if (!image_read(cubin, image))
        return false;
    *symbols = symbols_read(image, image_section(image, ".symtab"));
    return true;
}

static Addresses slot_addresses(const Image *image, const Symbols *symbols)
{
    Addresses addresses = {0};
    const StrList names = LIST(".rel.nv.constant4", ".rela.nv.constant4");
    EACH (name, names) {
        const Relocations relocations = relocations_read(image_section(image, *name));
        EACH (slot, relocations) {
            const size_t symbol = ELF64_R_SYM(slot->r_info);
            if (symbol < symbols->all.count)
                PUSH(&addresses,
                     {symbols->all.items[symbol].name, str_format("slot %zu", (size_t)slot->r_offset)});
        }
    }
    return addresses;
}

static bool read_addresses(Bytes cubin, Addresses *addresses)
{
    Image image;
    Symbols symbols;
    if (!read_symbols(cubin, &image, &symbols))
        return false;
    *addresses = slot_addresses(&image, &symbols);
    EACH (symbol, symbols.all) {
        if (symbol->entry.st_shndx >= image.sections.count ||
            ELF64_ST_TYPE(symbol->entry.st_info) == STT_SECTION)
            continue;
        // What lies in a function's own sections moves with it.
        const Section *home = &image.sections.items[symbol->entry.st_shndx];
        if (home->header.sh_flags & SHF_ALLOC && !home->header.sh_info)
            PUSH(addresses, {symbol->name, str_format("%s %zu", home->name, (size_t)symbol->entry.st_value)});
    }
    return true;
}

static const char *address_key(const Address *address)
{
    return str_format("%s %s", address->name, address->place);
}

bool addresses_agree(Bytes whole, Bytes part, StrList unused)
{
    Addresses all;
    Addresses needed;
    if (!read_addresses(whole, &all) || !read_addresses(part, &needed))
        return false;
    Map known = {0};
    Map ignored = {0};
    EACH (address, all)
        map_add(&known, address_key(address));
    EACH (name, unused)
        map_add(&ignored, *name);
    EACH (address, needed)
        if (!map_get(&ignored, address->name) && !map_get(&known, address_key(address)))
            return false;
    return true;
}

Slots slots_of(Bytes cubin)
{
    enum { WORD = 4 };
    Slots slots = {0};
    Image image;
    Symbols symbols;
    if (!read_symbols(cubin, &image, &symbols))
        return slots;
    const Addresses addresses = slot_addresses(&image, &symbols);
    EACH (address, addresses)
        ADD(&slots.names, address->name);
    const Section *graph = image_section(&image, ".nv.callgraph");
    Map called = {0};
    for (size_t at = 0; graph && at < graph->content.size; at += 2 * (size_t)WORD) {
        const uint64_t caller = binary_number(graph->content, at, WORD);
        const uint64_t callee = binary_number(graph->content, at + WORD, WORD);
        if (caller >= symbols.all.count || callee >= symbols.all.count)
            continue;
        const char *name = symbols.all.items[callee].name;
        if (map_add(&called, name) && list_has(slots.names, name))
            ADD(&slots.first_callers, symbols.all.items[caller].name);
    }
    return slots;
}

bool numbers_variables(Bytes cubin)
{
    const Elf elf = elf_read(cubin);
    // The table also keeps the names of symbols that were dropped.
    const ElfSection *names = elf_section(&elf, ".strtab");
    for (size_t at = 0; names && at < names->content.size; at++) {
        const char *name = binary_string(names->content, at);
        const char *last = strrchr(name, '_');
        if (str_starts(name, "$__") && last[-1] == '_' && last[1] &&
            !last[1 + strspn(last + 1, "0123456789")])
            return true;
        at += strlen(name);
    }
    return false;
}
