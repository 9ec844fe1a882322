// C++ names as people write them.
#pragma once

#include "base/str.h"

const char *demangle(const char *symbol);
