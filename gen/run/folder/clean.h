// Removes what builds have written, and only as they wrote it.
#pragma once

#include "base/layout.h"

typedef struct {
    size_t removed;
    StrList kept; // outputs that have changed since
} Cleaned;

bool clean_build_folder(const Layout *layout, Cleaned *cleaned);
