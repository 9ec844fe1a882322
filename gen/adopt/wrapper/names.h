// Makefiles search their trees with `find`, so no name in the nvcc wrapper's folder may be one that they look
// for.
#pragma once

#include "base/layout.h"

// The folder for `name`, a target or "TARGET.dir/SOURCE".
const char *wrapper_files_folder(const Layout *layout, const char *name);
