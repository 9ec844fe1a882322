// A step's compilers, which may share the parse of their headers with those of other steps.
#pragma once

#include "run/share/share.h"
#include "run/step/run.h"

// As tool_run. `launcher` may be NULL.
bool tool_run_shared(const Run *run, SharedKind kind, StrList argv, const char *launcher);
