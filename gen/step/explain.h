// After a tool's own error: which symbol, which targets, and the cure. Both return false.
#pragma once

#include "step/step.h"

bool explain_ptxas(const Step *step, const char *output);
bool explain_nvlink(const Step *step, const char *output);
