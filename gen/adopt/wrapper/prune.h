// The nvcc wrapper is never told that a source has gone.
#pragma once

#include "base/layout.h"

// Removes all that the folder keeps for such sources, unless that holds an edit or has a pin. Call in the
// root.
bool wrapper_prune(const Layout *layout);
