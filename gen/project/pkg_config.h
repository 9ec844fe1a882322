// What pkg-config says of a package, as settings.
#pragma once

#include "project/settings.h"

// `packages` is the value of "pkg_config", or NULL.
bool pkg_config_add(Scope *scope, const cJSON *packages, Settings *settings);
