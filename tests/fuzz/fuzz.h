// What the fuzz targets share.
#pragma once

#include "base/arena.h"
#include "base/diag.h"
#include "base/json.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Forgets the previous input, and gives this one with a NUL after it.
static inline Bytes fuzz_begin(const uint8_t *data, size_t size)
{
    fail_quietly();
    arena_reset();
    json_use_arena();
    return (Bytes){str_copy((const char *)data, size), size};
}

static inline void fuzz_require(bool holds)
{
    if (!holds)
        abort();
}
