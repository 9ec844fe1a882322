// The flags that cmake gives the user of an imported target, as settings.
#pragma once

#include "model/project/cmake_query.h"
#include "model/project/model.h"

// Adds to `settings`, whose lists must be its own. `outermost` spells the paths.
void cmake_usage_add(const CmakeUsage *usage, const CmakeAnswer *answer, const Toolchain *toolchain,
                     const Part *outermost, Settings *settings);
