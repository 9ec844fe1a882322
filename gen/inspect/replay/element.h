// The types as which memory is compared.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef enum {
    ELEMENT_UNKNOWN, // compared byte by byte
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_I16,
    ELEMENT_U16,
    ELEMENT_I32,
    ELEMENT_U32,
    ELEMENT_I64,
    ELEMENT_U64,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_COUNT
} ElementType;

// As in PTX: "f32", "s8". "bytes" for the unknown type.
const char *element_name(ElementType type) NEVER_NULL;
size_t element_size(ElementType type);
bool element_is_float(ElementType type);
// `bits` holds it in its low bytes.
double element_value(ElementType type, uint64_t bits);
// Another number of the same sign and about the same size. Zeros, infinities and NaN stay, since they are
// often masks.
uint64_t element_nudged(ElementType type, uint64_t bits);
// With as many digits as tell it from its neighbours.
const char *element_text(ElementType type, uint64_t bits) NEVER_NULL;

// These give ELEMENT_UNKNOWN for what they do not know.
// A name of PTX, C++, CUDA, CUTLASS or PyTorch. A vector type stands for its elements.
ElementType element_named(const char *name);
// A CUtensorMapDataType.
ElementType element_of_tensor_map(int type);
