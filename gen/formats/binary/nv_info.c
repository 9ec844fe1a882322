#include "formats/binary/nv_info.h"

#include <string.h>

// A record is a format, an attribute, and a value or the size of one.
enum { FORMAT_SIZED = 4, RECORD_HEADER = 4 };

NvAttributes nv_attributes(Bytes info)
{
    NvAttributes attributes = {0};
    for (size_t at = 0; at + RECORD_HEADER <= info.size; at += RECORD_HEADER) {
        if (binary_number(info, at, 1) != FORMAT_SIZED)
            continue;
        const size_t size = binary_number(info, at + 2, 2);
        PUSH(&attributes, {(uint8_t)binary_number(info, at + 1, 1), at + RECORD_HEADER, size});
        at += size;
    }
    return attributes;
}

bool nv_attribute_is_amount(uint8_t id)
{
    return id == NV_FRAME_SIZE || id == NV_MIN_STACK_SIZE || id == NV_MAX_STACK_SIZE ||
           id == NV_REGISTER_COUNT;
}

bool nv_attribute_is_known(uint8_t id)
{
    // Those that hold no symbol: launch bounds, parameters, stack sizes, versions, and lists of places in the
    // code.
    static const uint8_t plain[] = {0x05, 0x10, 0x17, 0x1c, 0x1d, 0x1e, 0x28, 0x29, 0x31,
                                    0x34, 0x36, 0x37, 0x39, 0x44, 0x46, 0x55, 0x5a, 0x66};
    return memchr(plain, id, sizeof plain) || id == NV_PARAMETER_BANK || id == NV_EXTERNS ||
           nv_attribute_is_amount(id);
}

size_t nv_symbols_size(const NvAttribute *attribute)
{
    if (attribute->id == NV_EXTERNS)
        return attribute->size;
    return attribute->id == NV_PARAMETER_BANK || nv_attribute_is_amount(attribute->id) ? NV_WORD : 0;
}

NvCalls nv_calls(const Elf *cubin)
{
    enum { CALL_SIZE = 2 * NV_WORD };
    const Bytes graph = elf_content(cubin, NV_CALL_GRAPH);
    NvCalls calls = {0};
    for (size_t at = 0; at + CALL_SIZE <= graph.size; at += CALL_SIZE) {
        const NvCall call = {binary_number(graph, at, NV_WORD), binary_number(graph, at + NV_WORD, NV_WORD)};
        if (call.caller < cubin->symbols.count && call.callee < cubin->symbols.count)
            PUSH(&calls, call);
    }
    return calls;
}

const char *nv_tool_note(const Elf *cubin, const char *words)
{
    const Bytes note = elf_content(cubin, NV_TOOL_NOTE);
    const char *found = memmem(note.data, note.size, words, strlen(words));
    return found ? binary_string(note, (size_t)(found - note.data) + strlen(words)) : NULL;
}
