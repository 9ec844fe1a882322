// What the user's build files name, whether or not a condition leaves it out of this build.
#pragma once

#include "base/layout.h"
#include "base/list.h"

typedef struct {
    // Patterns, with a wildcard for each variable.
    StrList targets;
    StrList varying; // the targets whose sources depend on a condition or a variable
    StrList outputs; // the names of the files that the build writes, without their folders
    StrList words;   // all that could be a path
} DeclaredNames;

// From the description or, under the wrapper, from the Makefile in its working folder.
DeclaredNames declared_read(const Layout *layout);
bool declares_target(const DeclaredNames *declared, const char *name);
// Whether it has the same sources under all options.
bool declares_fixed_sources(const DeclaredNames *declared, const char *target);
// Whether the build may write this file, or expects it under some condition. `path` is from the root.
bool declares_file(const DeclaredNames *declared, const char *path);
