// Sources that begin alike share the parse of that beginning within one build: a held preprocessor, cicc and
// cudafe++, and a precompiled header for the host compile. A shared run leaves the files and prints the
// messages of a cold one. In any doubt the tool runs cold.
#pragma once

#include "rules/graph/step.h"
#include "run/share/shared_build.h"

#include <stdint.h>

// "on", "off", or "check" to compare each shared result with a cold run.
#define SHARE_VARIABLE "CUNINJA_SHARE"

typedef enum {
    SHARE_PREPROCESSOR,
    SHARE_FRONT_END, // cicc or cudafe++
    SHARE_HOST_COMPILER,
} SharedKind;

// Lets other work have a step's job until the shared work at `place` is ready, or there is no other.
typedef struct {
    void (*lend)(const void *context, const SharedBuild *build, const char *place); // or NULL
    const void *context;
} JobLender;

// One tool of a step. The caller holds the step's lock, and works in the project's root.
typedef struct {
    SharedKind kind;
    const Step *step;
    StrList argv;
    const char *launcher; // or NULL
    StrList settings;     // for a cold run, over the environment
    int64_t start;        // of the step, by the file system's clock
    bool is_first_run;    // of the step, so other sources are likely to be compiled too
    bool is_verbose;
    bool lacks_memory; // so nothing may be held
    JobLender lender;
} SharedTool;

// Runs the tool, shared or cold, and fails as process_run does.
bool share_run(const SharedTool *tool);
