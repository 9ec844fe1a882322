// Warm compilers: tools that are held just before the text that changes, and fork for each rebuild.
#pragma once

#include "base/layout.h"

// They are used exactly when this is "1" in a step's environment.
#define WARM_VARIABLE "CUNINJA_WARM"
// If this holds a process id, those that the step starts also end when that process does.
#define WARM_OWNER_VARIABLE "CUNINJA_WARM_OWNER"

// Ends the warm compilers of the build folder.
bool warm_stop_all(const Layout *layout);
