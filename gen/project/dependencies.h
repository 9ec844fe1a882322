// "deps" and "embed": the order of the targets, and what follows from it.
#pragma once

#include "project/project.h"

// Sorts the project's targets. The first `shared_blocks` blocks of each are those of "defaults".
bool dependencies_resolve(Scope *scope, const Map *declared, size_t shared_blocks, Project *project);
