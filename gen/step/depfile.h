// Header dependencies: from the compiler, and to whoever runs the graph.
#pragma once

#include "step/step.h"

// The prerequisites of a depfile's first rule.
StrList depfile_parse(const char *text);
// Adds the flags that make a compiler write the step's dependencies.
void depfile_request(const Step *step, StrList *argv);
// Reads those into the step.
bool depfile_collect(Step *step);
bool depfile_write(const Step *step);
