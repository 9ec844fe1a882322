// The toolchain, for commands that work with a description or without one.
#pragma once

#include "model/toolchain/toolchain.h"
#include "workspace/query.h"

// As the description, the build folder's memory and -D choose it. The working folder stays as it is.
bool tools_find(const Query *query, StrList defines, const char *cache_folder, BuildFolder *folder,
                Toolchain *toolchain);
