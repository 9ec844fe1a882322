// What each target's "deps" and "embed" name, and the order that follows. No target depends on itself.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Sorts the scope's `own` targets, and adds them to the project. The first `shared_blocks` blocks of each are
// those of "defaults".
bool dependencies_resolve(Scope *scope, size_t shared_blocks, Targets *own, Project *project);
// Once all are there: hands `needs_pic` and `is_shipped` down.
void dependencies_mark(const Project *project);

// cycles.c. Fails for a cycle that runs through a built file.
bool cycles_check(const Document *document, const Project *project, Targets own, const Settings *defaults);
