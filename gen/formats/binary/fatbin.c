#include "formats/binary/fatbin.h"

#include "formats/binary/elf.h"

#include <stdlib.h>
#include <string.h>

// A fatbin is a header and a run of entries, each a header and a payload. These are offsets in the headers.
enum { FATBIN_HEADER_SIZE = 6, FATBIN_BODY_SIZE = 8 };
enum { ENTRY_KIND = 0, ENTRY_HEADER_SIZE = 4, ENTRY_PAYLOAD_SIZE = 8, ENTRY_ARCH = 28, ENTRY_FLAGS = 40 };
enum { FLAG_ARCH_SPECIFIC = 0x100000, FLAG_FAMILY_SPECIFIC = 0x200000 };
static const uint64_t FATBIN_MAGIC = 0xBA55ED50;

static void read_entries(Fatbin *fatbin, Bytes body)
{
    while (binary_number(body, ENTRY_HEADER_SIZE, 4)) {
        const uint64_t flags = binary_number(body, ENTRY_FLAGS, 8);
        const uint64_t size =
            binary_number(body, ENTRY_HEADER_SIZE, 4) + binary_number(body, ENTRY_PAYLOAD_SIZE, 4);
        FatbinEntry entry = {(FatbinEntryKind)binary_number(body, ENTRY_KIND, 2),
                             (unsigned)binary_number(body, ENTRY_ARCH, 4), 0,
                             binary_slice(body, binary_number(body, ENTRY_HEADER_SIZE, 4),
                                          binary_number(body, ENTRY_PAYLOAD_SIZE, 4)),
                             binary_slice(body, 0, size)};
        if (flags & FLAG_ARCH_SPECIFIC)
            entry.suffix = 'a';
        else if (flags & FLAG_FAMILY_SPECIFIC)
            entry.suffix = 'f';
        PUSH(&fatbin->entries, entry);
        body = binary_slice(body, size, body.size - size);
    }
}

Fatbins fatbins_read(Bytes content)
{
    enum { ALIGNMENT = 8 };
    Fatbins fatbins = {0};
    for (Bytes rest = content; rest.size >= ALIGNMENT;) {
        const uint64_t header = binary_number(rest, FATBIN_HEADER_SIZE, 2);
        const uint64_t body = binary_number(rest, FATBIN_BODY_SIZE, 4);
        // A linker may leave zeros between two.
        uint64_t size = ALIGNMENT;
        if (binary_number(rest, 0, ALIGNMENT)) {
            size = header + body;
            if (binary_number(rest, 0, 4) != FATBIN_MAGIC || !header || size > rest.size)
                break;
            PUSH(&fatbins, {.bytes = binary_slice(rest, 0, size)});
            read_entries(&LAST(fatbins), binary_slice(rest, header, body));
        }
        rest = binary_slice(rest, size, rest.size - size);
    }
    return fatbins;
}

Bytes fatbin_of_entry(const FatbinEntry *entry)
{
    const struct {
        uint32_t magic;
        uint16_t version, header_size;
        uint64_t body_size;
    } header = {(uint32_t)FATBIN_MAGIC, 1, sizeof header, entry->bytes.size};
    Buffer fatbin = {0};
    buffer_add_bytes(&fatbin, (const char *)&header, sizeof header);
    buffer_add_bytes(&fatbin, entry->bytes.data, entry->bytes.size);
    return buffer_bytes(&fatbin);
}

DeviceCode device_code_read(Bytes object)
{
    DeviceCode code = {0};
    const Elf elf = elf_read(object);
    const Fatbins fatbins = fatbins_read(elf_content(&elf, RELOCATABLE_FATBIN_SECTION));
    EACH (fatbin, fatbins)
        EACH (entry, fatbin->entries)
            PUSH(&code.entries, *entry);
    EACH (symbol, elf.symbols)
        if (symbol->is_defined && str_starts(symbol->name, "__cudaRegisterLinkedBinary"))
            code.is_device_link = true;
    return code;
}

static ArchFit entry_fit(const FatbinEntry *entry, unsigned number, char suffix)
{
    const bool is_same = entry->arch == number && (entry->suffix != 'a' || suffix == 'a');
    const bool is_of_family = entry->arch <= number && entry->arch / 10 == number / 10;
    if (is_same)
        return FIT_SURE;
    // CUDA 13.0 takes sm_80 for sm_86 but not for sm_87, and sm_90a for sm_90. 13.2 does the reverse of the
    // last two.
    if (entry->kind == FATBIN_CUBIN && is_of_family && (entry->suffix != 'a' || entry->arch == number))
        return FIT_UNSURE;
    if (entry->suffix == 'a' || entry->kind == FATBIN_CUBIN)
        return FIT_NONE;
    if (entry->suffix == 'f')
        return is_of_family ? FIT_SURE : FIT_NONE;
    return entry->arch < number ? FIT_SURE : FIT_NONE;
}

ArchFit device_code_fit(const DeviceCode *code, const char *arch)
{
    char *suffix = NULL;
    const unsigned number = (unsigned)strtoul(arch + strcspn(arch, "0123456789"), &suffix, 10);
    ArchFit best = FIT_NONE;
    EACH (entry, code->entries) {
        const ArchFit fit = entry_fit(entry, number, *suffix);
        if (fit == FIT_SURE)
            return fit;
        if (fit == FIT_UNSURE)
            best = fit;
    }
    return best;
}

static const char *arch_prefix(FatbinEntryKind kind)
{
    switch (kind) {
    case FATBIN_CUBIN:
        return "sm";
    case FATBIN_PTX:
        return "compute";
    default:
        return "lto";
    }
}

const char *fatbin_entry_name(const FatbinEntry *entry)
{
    return str_format("%s_%u%.1s", arch_prefix(entry->kind), entry->arch, &entry->suffix);
}

const char *device_code_describe(const DeviceCode *code)
{
    StrList names = {0};
    EACH (entry, code->entries)
        list_add_unique(&names, fatbin_entry_name(entry));
    return list_join(names, ", ");
}

Bytes with_hidden_module_ids(Bytes object)
{
    char *copy = str_copy(object.data, object.size);
    const Elf elf = elf_read(object);
    const ElfSection *ids = elf_section(&elf, "__nv_module_id");
    // The section only gets another name.
    if (ids)
        copy[ids->name - object.data] = '.';
    return (Bytes){copy, object.size};
}

Bytes with_weak_registration(Bytes object)
{
    char *copy = str_copy(object.data, object.size);
    const Elf elf = elf_read(object);
    const Bytes table = elf_content(&elf, ".symtab");
    for (size_t i = 0; i < elf.symbols.count; i++) {
        Elf64_Sym entry = elf.symbols.items[i].entry;
        if (ELF64_ST_BIND(entry.st_info) != STB_GLOBAL ||
            !str_starts(elf.symbols.items[i].name, "__cudaRegisterLinkedBinary"))
            continue;
        entry.st_info = (unsigned char)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(entry.st_info));
        memcpy(copy + (table.data - object.data) + i * sizeof entry, &entry, sizeof entry);
    }
    return (Bytes){copy, object.size};
}
