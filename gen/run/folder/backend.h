// Running Ninja or Make in a build folder.
#pragma once

#include "base/process.h"
#include "run/folder/build_folder.h"

typedef struct {
    StrList targets;  // from the build folder
    const char *jobs; // or NULL
    bool verbose, keep_going;
    OutputMode output;
} BackendRun;

// Waits for any other such run in the folder.
bool backend_run(const BuildFolder *folder, BackendRun run);
// Waits for that too, and keeps the next away. See file_lock.
int backend_lock(const Layout *layout);
