// Editable PTX on its way to a tool.
#pragma once

#include "step/step.h"

// A tool's arguments and inputs, with whatever the guard puts in place of an editable file.
typedef struct {
    StrList argv, inputs;
    StrList hidden_and_shown;
} ToolCall;

bool guarded_call(const Step *step, ToolCall *call);
bool guard_leftovers(const Step *step);
// link_hard_paths for the call's inputs and the step's output.
bool link_call_paths(Step *step, ToolCall *call);
