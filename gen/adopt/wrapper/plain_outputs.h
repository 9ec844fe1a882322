// What plain nvcc has made of a source with pins. Nothing is noted of such files, so their content tells.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef struct {
    const char *path;  // absolute
    StrList functions; // the symbols that its pins are for
    bool is_known;     // some output of it is the nvcc wrapper's
} PinnedSource;

typedef VEC(PinnedSource) PinnedSources;

typedef struct {
    const char *path;
    const PinnedSource *source;
} PlainOutput;

typedef VEC(PlainOutput) PlainOutputs;

// Those that exist, for each ptx/ in `pin_folders`.
PinnedSources pinned_sources(StrList pin_folders);
// Among the files directly in `folders` that have changed `since` then.
PlainOutputs plain_outputs(PinnedSources sources, StrList folders, int64_t since);
