// A step's compilers, which may share the parse of their headers with those of other steps.
#pragma once

#include "run/share/share.h"
#include "run/step/run.h"

// As tool_run. Of `tool`, the caller sets the kind and the command, with its launcher and settings.
bool tool_run_shared(const Run *run, SharedTool tool);
