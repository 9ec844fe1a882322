// The compiles that the nvcc wrapper has made in some folders, and what their outputs lack.
#pragma once

#include "adopt/wrapper/history.h"
#include "edits/guard/reach.h"

// One compile that the wrapper has made. Paths are real.
typedef struct {
    Layout layout;
    const Unit *unit;
    const char *source, *output;
    const char *fatbin; // its hash, or NULL
    CompileOrigin origin;
    MissingPart missing;
} Compile;

typedef VEC(Compile) Compiles;

// Those that this command has made `since` then get their outcome noted.
Compiles compiles_in(StrList folders, int64_t since);
bool compile_is_of_this_command(const Compile *compile);
