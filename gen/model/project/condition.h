// The value of an "if". It holds if all its tests do; a value that its option cannot take is an error.
#pragma once

#include "model/project/scope.h"

// A NULL `condition` holds.
bool condition_holds(Scope *scope, const cJSON *condition, bool *holds);
// `range` is as in ">=12.4, <13". False if it cannot be read.
bool version_in_range(const char *version, const char *range, bool *inside);
