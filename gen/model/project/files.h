// The files of the project in the working folder. What cuninja or CMake has made, and pins, are not among
// them.
#pragma once

#include "base/glob.h"

// A build folder, or one of pins.
bool folder_is_not_sources(const char *folder);
// For searches that stay out of those.
Globber project_globber(StrList *watched);
