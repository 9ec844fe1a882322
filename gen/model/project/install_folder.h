// Where, below the prefix, a target's files are installed.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Sets the target's `install_folder`, from its type and its "to".
bool install_folder_read(Scope *scope, Target *target);
