// The libraries that `cuninja time` has a program load. Each is built from a template on first use, and kept
// in the user's cache.
#pragma once

#include "model/toolchain/toolchain.h"

typedef struct {
    const char *name, *source;
    StrList flags;
    StrList inputs; // files whose change calls for a new one
} Helper;

// For these and past measurements. NULL on failure.
const char *timing_cache_folder(void);
bool helper_build(const Toolchain *toolchain, const Helper *helper, const char **library);
