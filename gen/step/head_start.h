// Where a source has one more frontend step than the build has job slots, that step starts late and runs
// alone. So the first step preprocesses for it, which evens out the slots. No result depends on whether this
// happens.
#pragma once

#include "step/step.h"

// Preprocesses for the step that `step` may help, if that one alone is still waiting. What it leaves is
// scratch.
void head_start_give(Step *step);
// True if the step's preprocessor has run already, on files that are still the same; sets its dependencies.
bool head_start_take(Step *step);
