// After a tool's own error: which symbol, which targets, and the fix. Both return false.
#pragma once

#include "run/step/run.h"

bool explain_ptxas(const Run *run, const char *output);
bool explain_nvlink(const Run *run, const char *output);
