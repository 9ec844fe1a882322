// cuninja-nvcc: nvcc's command line, with each CUDA compile going through the split pipeline.
#pragma once

#include "model/unit/unit.h"

// Returns the exit status, unless the real nvcc takes over the process.
int wrapper_run(StrList words);
// Repeats the call that made `unit`, as far as the compiler's PTX. Its output stays as it is.
bool wrapper_refresh(const Layout *layout, const Unit *unit);
// The same in this process, whose environment it changes and whose locks it keeps. Gives the call's units.
bool wrapper_repeat(const Layout *layout, const Unit *unit, Units *made);
