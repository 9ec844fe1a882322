#include "run/splice/addresses.h"

#include "formats/binary/nv_info.h"
#include "run/splice/cubin_editor.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *place;
} Address;

typedef VEC(Address) Addresses;

static Addresses slot_addresses(const CubinEditor *cubin)
{
    Addresses addresses = {0};
    const StrList names = LIST(".rel.nv.constant4", ".rela.nv.constant4");
    EACH (name, names) {
        const Relocations relocations = relocations_read(editor_section(cubin, *name));
        EACH (slot, relocations) {
            const size_t symbol = ELF64_R_SYM(slot->r_info);
            if (symbol < cubin->elf.symbols.count)
                PUSH(&addresses,
                     {cubin->elf.symbols.items[symbol].name, str_format("slot %zu", (size_t)slot->r_offset)});
        }
    }
    return addresses;
}

static bool read_addresses(Bytes file, Addresses *addresses)
{
    CubinEditor cubin;
    if (!editor_read(file, &cubin))
        return false;
    *addresses = slot_addresses(&cubin);
    EACH (symbol, cubin.elf.symbols) {
        if (symbol->entry.st_shndx >= cubin.elf.sections.count ||
            ELF64_ST_TYPE(symbol->entry.st_info) == STT_SECTION)
            continue;
        // What lies in a function's own sections moves with it.
        const ElfSection *home = &cubin.elf.sections.items[symbol->entry.st_shndx];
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

Slots slots_of(Bytes file)
{
    Slots slots = {0};
    CubinEditor cubin;
    if (!editor_read(file, &cubin))
        return slots;
    const Addresses addresses = slot_addresses(&cubin);
    EACH (address, addresses)
        ADD(&slots.names, address->name);
    const NvCalls calls = nv_calls(&cubin.elf);
    Map called = {0};
    EACH (call, calls) {
        const char *name = cubin.elf.symbols.items[call->callee].name;
        if (map_add(&called, name) && list_has(slots.names, name))
            ADD(&slots.first_callers, cubin.elf.symbols.items[call->caller].name);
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
