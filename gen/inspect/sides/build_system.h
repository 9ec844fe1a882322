// The Make or CMake around the nvcc wrapper, and what it says and generates in a copy of the checkout. The
// copy lies below `prefix`, and has no links, since even `make -n` may write files.
#pragma once

#include "inspect/sides/revision.h"
#include "model/toolchain/nvcc_args.h"

typedef struct {
    const char *patterns;            // of its files' names; NULL, like the next two, for any other build
    const char *cmake_folder, *make; // the checkout's build folder, whose settings are used; the program
    StrList make_folders, make_targets;
} BuildSystem;

// A compile that a build system says it would run. Its paths are the checkout's.
typedef struct {
    const char *folder, *source, *output; // absolute; `output` may be NULL
    NvccArgs args;
} ListedCall;

typedef VEC(ListedCall) ListedCalls;

BuildSystem build_system_of(const Revision *revision);
// Makes a copy of the revision, with the build files that git ignores.
bool build_system_export(const BuildSystem *system, const Snapshot *snapshot, const char *prefix);
// Gives the copy these files as the checkout has them.
bool build_system_overlay(StrList paths, const char *prefix);

// A failure only leaves calls out.
ListedCalls build_system_calls(const BuildSystem *system, const char *prefix);
// Has it make the copy's own `paths`, unless its commands name the checkout `top`. A failure only leaves
// files out. If some are downloads, returns the calls that declare those, or else NULL.
const char *build_system_generate(const BuildSystem *system, const char *prefix, const char *top,
                                  StrList paths);
// Whether FetchContent has downloaded it.
bool build_system_has_fetched(const BuildSystem *system, const char *path);
