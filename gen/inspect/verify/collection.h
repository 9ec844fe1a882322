// Running a command with the library of preload/ in it, and what that has saved.
#pragma once

#include "base/process.h"
#include "inspect/verify/kernel_pairs.h"

typedef struct {
    const char *symbol;
    StrList variables;
} WatchedKernel;

// See protocol.h.
typedef struct {
    const char *cupti;
    size_t launches, variants, shapes, only, timeout;
    VEC(WatchedKernel) kernels;
} CollectionPlan;

typedef struct {
    const char *symbol, *process, *path;
} SavedFile;

typedef struct {
    const char *symbol, *reason;
    Outcome outcome;
} Incident;

typedef struct {
    ProcessResult process;
    bool was_interrupted;
    VEC(SavedFile) captures, modules; // a module has no symbol
    VEC(Incident) incidents;
    size_t started, launches;
} Collection;

void plan_watch(CollectionPlan *plan, const char *symbol, KernelVariables variables);
// `folder` gets the files. A command that fails has its status in `collection`.
bool collection_run(const CollectionPlan *plan, ProcessSpec program, OutputMode mode, const char *folder,
                    Collection *collection);

// Which of the pairs with the capture's symbol its launch was of. Fails if that cannot be told.
bool collection_identify(const Collection *collection, const SavedFile *capture, const PairSearch *search,
                         KernelPairs *pairs);
