// The key "cmake_packages": dependencies that CMake finds, and whose imported targets stand in "libs".
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Fails if a package that is not optional is missing. The search is made once for each scope.
bool cmake_packages_find(Scope *scope);
bool cmake_package_is_found(Scope *scope, const char *name, const cJSON *at, bool *is_found);
// If the item `lib` of "libs" is an imported target, adds all that it brings to `settings`, whose lists must
// be its own. A name with :: must be one.
bool cmake_target_add(Scope *scope, const char *lib, const cJSON *at, Settings *settings, bool *is_target);
