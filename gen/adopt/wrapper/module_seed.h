// What the nvcc wrapper makes a module id of. The id is in global symbols, so no two objects of a program may
// share it. It is the same in every checkout of a repository, and no edit of the source changes it.
#pragma once

#include "model/unit/unit.h"

// The unit's recipe, source and target must be set.
const char *module_seed(const Layout *layout, const Unit *unit);
