// The imported targets of CMake packages that an installed library's consumer finds for itself.
#pragma once

#include "rules/resolve/resolved.h"

// Those among `public`, which its compiles need.
ImportedTargets imports_to_compile(const Settings *public);
// Those, and the ones that a static library leaves to its link.
ImportedTargets imports_to_link(const ResolvedTarget *resolved, const Settings *public);
bool imports_bring(ImportedTargets imports, ListSetting setting, const char *item);
// `items` of that setting, less what the imports bring.
StrList imports_subtract(ImportedTargets imports, ListSetting setting, StrList items);
