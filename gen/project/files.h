// The files of the project in the working folder. What cuninja or CMake has made, and pins, are not among
// them.
#pragma once

#include "base/glob.h"

// As glob_search, outside build folders and pins.
StrList glob_files(const char *pattern, StrList *watched);
// All pins, whether or not a build uses them.
StrList glob_pins(void);
