// The files of the project in the working folder. What cuninja or CMake has made, and pins, are not among
// them.
#pragma once

#include "base/glob.h"

// For searches that stay out of build folders and pins.
Globber project_globber(StrList *watched);
// One such search.
StrList glob_files(const char *pattern, StrList *watched);
