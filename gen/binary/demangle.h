// C++ names as people write them.
#pragma once

#include "base/str.h"

// A symbol that is not mangled comes back as it is.
const char *demangle(const char *symbol);
