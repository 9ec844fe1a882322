// Header dependencies: from the compiler, and to whoever runs the graph.
#pragma once

#include "step/run.h"

// The prerequisites of a depfile's first rule.
StrList depfile_parse(const char *text);
// Where the compiler leaves the dependencies of `output`.
const char *depfile_path(const char *output);
// Adds the flags that make it write them.
void depfile_request(const char *output, StrList *argv);
// Reads those of the step's first output into the step.
bool depfile_collect(Run *run);
bool depfile_write(const Run *run);
