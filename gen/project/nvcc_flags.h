// What may stand in "nvcc_flags".
#pragma once

#include "project/scope.h"

// Reads options files into `flags`, and drops what does not bear on a compile. `origin` is their list.
bool nvcc_flags_check(Scope *scope, const cJSON *origin, StrList *flags);
