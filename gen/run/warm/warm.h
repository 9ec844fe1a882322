// Warm compilers: tools that are held just before the text that changes, and fork for each rebuild. A warm
// run leaves the files and prints the messages of a cold one. In any doubt the tool runs cold, and the log
// says why.
#pragma once

#include "base/layout.h"
#include "base/list.h"

#include <stdint.h>

// They are used exactly when this is "1" in a step's environment.
#define WARM_VARIABLE "CUNINJA_WARM"
// If this holds a process id, those that the step starts also end when that process does.
#define WARM_OWNER_VARIABLE "CUNINJA_WARM_OWNER"

// One tool of a step. The caller holds the step's lock, and works in the project's root.
typedef struct {
    const Layout *layout;
    const char *output; // the step's first
    int64_t start;      // of the step, by the file system's clock
    StrList changed;    // the source and headers that were edited since the step last ran
    const char *name;   // tells the step's tools apart
    StrList argv;
    const char *text;        // the preprocessed file, as `argv` spells it
    const char *key;         // stands for the files that `argv` names, but for the source and headers
    const char *module_file; // which the key covers too, though it may be written anew; or NULL
    const char *depfile;     // that a preprocessor writes
    const char *launcher;    // or NULL
    StrList settings;        // over the environment
} WarmTool;

bool warm_is_on(void);
// Whether the step of `output` has been here before, with warm compilers on.
bool warm_step_is_known(const Layout *layout, const char *output);

// Both run the tool, warm or cold, and fail as process_run does.
bool warm_preprocess(const WarmTool *tool);
bool warm_compile(const WarmTool *tool);

// Ends the warm compilers of the build folder, and adds their number to `count`.
bool warm_stop_all(const Layout *layout, size_t *count);
