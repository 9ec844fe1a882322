#include "binary/fatbin.h"

#include "binary/elf.h"

#include <stdlib.h>
#include <string.h>

// A fatbin is a header and a run of entries, each a header and a payload. These are offsets in the headers.
enum { FATBIN_HEADER_SIZE = 6, FATBIN_BODY_SIZE = 8 };
enum { ENTRY_KIND = 0, ENTRY_HEADER_SIZE = 4, ENTRY_PAYLOAD_SIZE = 8, ENTRY_ARCH = 28, ENTRY_FLAGS = 40 };
enum { FLAG_ARCH_SPECIFIC = 0x100000, FLAG_FAMILY_SPECIFIC = 0x200000 };
static const uint64_t FATBIN_MAGIC = 0xBA55ED50;

static void read_entries(DeviceCode *code, Bytes body)
{
    while (binary_number(body, ENTRY_HEADER_SIZE, 4)) {
        const uint64_t flags = binary_number(body, ENTRY_FLAGS, 8);
        Image image = {(ImageKind)binary_number(body, ENTRY_KIND, 2),
                       (unsigned)binary_number(body, ENTRY_ARCH, 4), 0};
        if (flags & FLAG_ARCH_SPECIFIC)
            image.suffix = 'a';
        else if (flags & FLAG_FAMILY_SPECIFIC)
            image.suffix = 'f';
        PUSH(&code->images, image);
        const uint64_t size =
            binary_number(body, ENTRY_HEADER_SIZE, 4) + binary_number(body, ENTRY_PAYLOAD_SIZE, 4);
        body = binary_slice(body, size, body.size - size);
    }
}

DeviceCode device_code_read(Bytes object)
{
    DeviceCode code = {0};
    const Elf elf = elf_read(object);
    const ElfSection *section = elf_section(&elf, RELOCATABLE_FATBIN_SECTION);
    Bytes rest = {"", 0};
    if (section)
        rest = section->content;
    while (binary_number(rest, 0, 4) == FATBIN_MAGIC && binary_number(rest, FATBIN_HEADER_SIZE, 2)) {
        const uint64_t header = binary_number(rest, FATBIN_HEADER_SIZE, 2);
        const uint64_t body = binary_number(rest, FATBIN_BODY_SIZE, 4);
        read_entries(&code, binary_slice(rest, header, body));
        rest = binary_slice(rest, header + body, rest.size - header - body);
    }
    EACH (symbol, elf.symbols)
        if (symbol->is_defined && str_starts(symbol->name, "__cudaRegisterLinkedBinary"))
            code.is_device_link = true;
    return code;
}

static bool image_serves(const Image *image, unsigned wanted)
{
    if (image->suffix == 'a')
        return image->arch == wanted;
    const bool same_family = image->arch / 10 == wanted / 10;
    const bool family_only = image->suffix == 'f' || image->kind == IMAGE_CUBIN;
    return image->arch <= wanted && (same_family || !family_only);
}

bool device_code_serves(const DeviceCode *code, const char *arch)
{
    const unsigned wanted = (unsigned)strtoul(arch + strcspn(arch, "0123456789"), NULL, 10);
    EACH (image, code->images)
        if (image_serves(image, wanted))
            return true;
    return false;
}

static const char *arch_prefix(ImageKind kind)
{
    switch (kind) {
    case IMAGE_CUBIN:
        return "sm";
    case IMAGE_PTX:
        return "compute";
    default:
        return "lto";
    }
}

const char *device_code_describe(const DeviceCode *code)
{
    StrList names = {0};
    EACH (image, code->images)
        list_add_unique(&names,
                        str_format("%s_%u%.1s", arch_prefix(image->kind), image->arch, &image->suffix));
    return list_join(names, ", ");
}
