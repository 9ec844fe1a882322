// What pkg-config says of a package, as settings. Each question is asked once in a scope, and the files
// behind the answer are watched.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// `packages` is the value of "pkg_config", or NULL.
bool pkg_config_add(Scope *scope, const cJSON *packages, Settings *settings);
