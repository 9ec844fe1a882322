// Editable PTX on its way to a tool.
#pragma once

#include "run/step/run.h"

// A tool's arguments and inputs, with whatever the guard puts in place of an editable file.
typedef struct {
    StrList argv, inputs;
    StrList hidden_and_shown;
} ToolCall;

bool guarded_call(Run *run, ToolCall *call);
bool guard_leftovers(Run *run);
// link_hard_paths for the call's inputs and the step's output.
bool link_call_paths(Run *run, ToolCall *call);
