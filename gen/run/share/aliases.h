// A held tool starts on aliases for its source, and each fork puts its own names in their place.
#pragma once

#include "base/list.h"

// For the name at `index` of those that are written. It is absolute if that is.
const char *alias_for(const char *name, size_t index) NEVER_NULL;
// Whether every tool writes this name as it is.
bool name_is_plain(const char *name);
bool name_fits_alias(const char *name);
// Into the folder of a fork's files.
bool aliases_write(const char *folder, StrList names);
