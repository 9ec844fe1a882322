// The toolchain that a description and its -D values choose.
#pragma once

#include "project/scope.h"
#include "toolchain/toolchain.h"

// `scope` may be NULL, where there is no description.
bool tools_choose(Scope *scope, const cJSON *defines, const char *cache_folder, Toolchain *toolchain);
// Lays -D and -U over `defines`, and gives the names that were set.
StrList defines_apply(cJSON *defines, StrList settings, StrList forgotten);
