// What makes a target a test: the key "test" of a program, or the type "test".
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Fills in the target's `test`. All targets must be declared.
bool test_read(Scope *scope, const Project *project, Target *target);
