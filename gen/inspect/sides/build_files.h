// The nvcc wrapper knows only the calls of the present build. If a revision differs in a file that may set
// flags, Make or CMake is asked what it would run on each side, and the difference is laid over those calls.
#pragma once

#include "inspect/sides/build_system.h"

typedef struct {
    const Workspace *workspace;
    const char *file; // the first that differs and may set flags, or NULL
    int64_t date;     // when the last of those changed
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
