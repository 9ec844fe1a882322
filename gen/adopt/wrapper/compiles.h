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
} WrappedCompile;

typedef VEC(WrappedCompile) WrappedCompiles;

// Those that this command has made `since` then get their outcome noted.
WrappedCompiles compiles_in(StrList folders, int64_t since);
bool compile_is_of_this_command(const WrappedCompile *compile);

// stale_programs.c. The programs that hold its device code with other edits or pins than it has now. Their
// content decides. Call in the root of the compile's layout.
Links stale_programs(const WrappedCompile *compile, WrappedCompiles all);
