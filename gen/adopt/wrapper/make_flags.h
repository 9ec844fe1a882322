// How the Make that runs this call was started: its options, as MAKEFLAGS has them, and its environment.
#pragma once

#include "base/map.h"

// For an option without a value, such as 'B'.
bool make_has_flag(char letter);
// The value of the last --`name`=VALUE, or NULL.
const char *make_option(const char *name);
// A hash for each of the space-separated `names` that is set. It is the same for a recipe and for a $(shell).
Map make_environment(const char *names);
// 0 outside Make, and 1 in a recipe of the outermost.
unsigned long make_level(void);
