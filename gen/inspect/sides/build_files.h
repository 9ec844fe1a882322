// The nvcc wrapper knows only the calls of the present build. If a revision has other Makefiles or CMake
// files, Make or CMake is asked what it would run on each side, and the difference is laid over those calls.
#pragma once

#include "inspect/sides/revision.h"
#include "model/toolchain/nvcc_args.h"

// A compile that a build system says it would run. Its paths are the checkout's.
typedef struct {
    const char *folder, *source, *output; // absolute; `output` may be NULL
    NvccArgs args;
} ListedCall;

typedef VEC(ListedCall) ListedCalls;

typedef struct {
    const Workspace *workspace;
    const char *file; // the first build file that differs, or NULL
    ListedCalls earlier, present;
} BuildChanges;

typedef struct {
    bool is_built, differs;
    NvccArgs args; // with the flags of the environment, and none for a depfile
} EarlierCall;

typedef struct {
    Unit unit; // only its target, source, nvcc and environment
    NvccArgs args;
} RemovedCall;

typedef VEC(RemovedCall) RemovedCalls;

bool build_changes_find(Revision *revision, BuildChanges *changes);
// How the revision compiles this unit.
bool build_changes_apply(const BuildChanges *changes, const Unit *unit, EarlierCall *earlier);
// The compiles in the workspace's folder that only the revision has.
RemovedCalls build_changes_removed(const BuildChanges *changes);

// build_listing.c. Both work on a copy of the checkout below `prefix`. A failure only leaves calls out.
ListedCalls calls_of_make(const char *prefix, const char *make, StrList folders, StrList targets);
// `build` is the checkout's own CMake folder, whose settings are used.
ListedCalls calls_of_cmake(const char *prefix, const char *build);
