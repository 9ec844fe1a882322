// No program may get two bodies for one kernel, whoever links it.
#pragma once

#include "base/layout.h"
#include "model/unit/unit.h"

// For a link by nvcc or a linker. It finds the units behind the inputs of `argv`, in any of the wrapper's
// folders; `output` may be the target of some too. With `is_final`, it notes them for `cuninja exec`.
bool link_check(StrList argv, const char *output, bool is_final);
// The same for a linker, which then takes over the process. Returns only on failure.
bool link_check_and_run(StrList argv);
// For `compiled`, whose link nobody may get to see: any other object of the build is taken to be in that
// link, unless the two are known to go into different programs.
bool link_check_ahead(const Layout *layout, Units compiled);
