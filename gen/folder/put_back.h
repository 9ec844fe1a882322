// PTX files and pins that were moved or copied into place, and so can be older than what their forerunners
// made.
#pragma once

#include "base/layout.h"

// Gives their editable files a new time.
void touch_files_put_back(const Layout *layout);
