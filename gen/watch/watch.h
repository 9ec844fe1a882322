// The loop of `cuninja watch`: build, run, wait for a save.
#pragma once

#include "base/layout.h"

#include <stdint.h>

typedef VEC(Layout) Layouts;

// The functions are called with `context`, in the folder where the watch started.
typedef struct {
    StrList command; // the user's own build; empty for a description's
    const char *run; // a shell command for after each good build, or NULL
    const void *context;
    bool (*build)(const void *context);
    Layouts (*layouts)(const void *context);         // the build folders, whether or not they exist
    const char *(*description)(const void *context); // its absolute path
    const char *(*cache)(void); // a folder in the user's cache; the logs go beside it. NULL on failure
    // Tells what has changed since `start`, by the clock that dates files. `notes` last from build to build.
    bool (*report)(Layouts layouts, int64_t start, int notes);
} Watched;

// Until a signal asks for the end.
bool watch_until_stopped(const Watched *watched);
// Adds their number to `count`.
bool watch_stop_compilers(Layouts layouts, size_t *count);
