// All that goes into one binary.
#pragma once

#include "graph/builder.h"
#include "toolchain/libraries.h"

typedef struct {
    const char *written; // the item of "libs"
    Library library;
} LinkedLibrary;

typedef struct {
    VEC(const Target *) members; // the target, and those whose code it takes; each before its dependencies
    VEC(const Target *) shared;  // the shared libraries that it loads
    VEC(LinkedLibrary) libraries;
    StrList lib_dirs, link_flags, nvlink_flags;
    Cudart cudart;
} Closure;

bool closure_of(Builder *builder, const Target *target, Closure *closure);
// The target's objects, and those of the "objects" targets that it takes.
StrList direct_objects(const Builder *builder, const Target *target);
StrList closure_objects(const Builder *builder, const Closure *closure);
StrList closure_names(const Closure *closure);
// Marks in `reached`, by index, the target and all whose code it takes.
void mark_absorbed(const Target *target, bool *reached);
