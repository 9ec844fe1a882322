// The figures of a launch, as people read them.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef struct {
    uint32_t x, y, z;
} Dim3;

// "128", "16x16" or "4x1x2".
const char *dim3_text(Dim3 size) NEVER_NULL;
// Three digits and a unit, such as "12.3 µs". Pad it by text_columns.
const char *duration_text(double nanoseconds) NEVER_NULL;
