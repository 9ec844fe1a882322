// Comparing two texts with diff.
#pragma once

#include "base/list.h"

// A unified diff, in colour on a terminal. Changed white space does not count.
bool difference_print(StrList labels, const char *old, const char *new);
// A character for each line: '-' if only `old` has it, '+' if only `new` has, and '=' if both have.
bool difference_align(const char *old, const char *new, const char **alignment);
