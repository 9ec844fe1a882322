// The memory of a saved launch as buffers: each starts where a pointer leads, and has a name and a type.
#pragma once

#include "inspect/replay/capture.h"
#include "inspect/replay/compare.h"
#include "inspect/verify/stores.h"

// From `--type [BUFFER=]TYPE`.
typedef struct {
    const char *buffer; // "param_2", "param_0+16" or a variable; NULL for all the others
    ElementType type;
} NamedType;

typedef VEC(NamedType) NamedTypes;

bool named_types_parse(StrList arguments, NamedTypes *types);
// The parameters' types in a kernel's symbol; none if it is not mangled.
StrList signature_types(const char *symbol);
// They cover each byte of each region once.
BufferViews buffers_of(const Capture *capture, const KernelStores *stores, NamedTypes named);
// For a variable that the capture lacks.
BufferView variable_buffer(const char *symbol, size_t size, const KernelStores *stores, NamedTypes named);
