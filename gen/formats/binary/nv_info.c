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
