// What each target's "deps" and "embed" name, and the order that follows. No target depends on itself.
#pragma once

#include "project/model.h"
#include "project/scope.h"

// Sorts the project's targets. The first `shared_blocks` blocks of each are those of "defaults".
bool dependencies_resolve(Scope *scope, const Map *declared, size_t shared_blocks, Project *project);
