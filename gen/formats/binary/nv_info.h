// What ptxas notes about a cubin's functions, in the sections .nv.info, .nv.callgraph and .note.nv.tkinfo.
#pragma once

#include "formats/binary/elf.h"

#define NV_CALL_GRAPH ".nv.callgraph"
#define NV_TOOL_NOTE ".note.nv.tkinfo"

enum { NV_WORD = 4 };

typedef enum {
    NV_PARAMETER_BANK = 0x0a,
    NV_EXTERNS = 0x0f,
    NV_FRAME_SIZE = 0x11,
    NV_MIN_STACK_SIZE = 0x12,
    NV_MAX_STACK_SIZE = 0x23,
    NV_REGISTER_COUNT = 0x2f,
    NV_SPILL_ANNOTATIONS = 0x55,
} NvAttributeId;

typedef struct {
    uint8_t id;
    size_t offset, size; // of its value, in the section
} NvAttribute;

typedef VEC(NvAttribute) NvAttributes;

// Of a .nv.info section. Those whose value fits into their own header are left out: they name no symbol.
NvAttributes nv_attributes(Bytes info);
// An unknown one may hold a symbol's number anywhere.
bool nv_attribute_is_known(uint8_t id);
// Whether it is one of the file's own that hold a symbol and an amount: frame, stack and registers.
bool nv_attribute_is_amount(uint8_t id);
// How many bytes at the start of its value are the numbers of symbols.
size_t nv_symbols_size(const NvAttribute *attribute);

typedef struct {
    size_t caller, callee; // among the symbols
} NvCall;

typedef VEC(NvCall) NvCalls;

NvCalls nv_calls(const Elf *cubin);
// What follows the first `words` in the note of the tool that made it; NULL if there is none.
const char *nv_tool_note(const Elf *cubin, const char *words);
