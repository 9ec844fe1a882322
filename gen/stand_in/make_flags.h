// The options of the Make that runs this call, as MAKEFLAGS has them.
#pragma once

#include <stdbool.h>

// For an option without a value, such as 'B'.
bool make_has_flag(char letter);
// The value of the last --`name`=VALUE, or NULL.
const char *make_option(const char *name);
