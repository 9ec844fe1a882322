// Which targets there are, and what they make. No two take the same name in the build folder.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Adds `owner`, which may be NULL, and those of its "when" blocks that hold.
bool blocks_that_apply(Scope *scope, const cJSON *owner, Blocks *blocks);
// Each target's blocks start with `shared`. Fills the scope's `declared`, and `own` with those that exist.
bool targets_declare(Scope *scope, Blocks shared, Project *project, Targets *own);

// testing.c. Fills in the target's `test`. All targets must be declared.
bool test_read(Scope *scope, const Project *project, Target *target);
