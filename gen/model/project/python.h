// What a Python interpreter and its packages say about building for them. Each is asked once at `cuninja
// gen`, and again only when its files change.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// The file of a "python" target, from the build folder.
bool python_module_file(Scope *scope, const Target *target, const char **name);
// Where the interpreter looks for packages, from the prefix. `origin` is blamed for a fault.
bool python_install_folder(Scope *scope, const cJSON *origin, const char **folder);
// Lays the interpreter's headers and the target's "python_packages" under its own settings.
bool python_add_settings(Scope *scope, Target *target);
// That of the outermost `scope`. `origin` is blamed if it is missing, unless the description names it.
bool python_interpreter(Scope *scope, const cJSON *origin, const char **program);
