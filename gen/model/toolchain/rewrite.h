// Turns a plan's steps into a recipe's, by following the files that they write and read.
#pragma once

#include "model/toolchain/recipe_types.h"

#define PLAN_RESULT PLAN_FOLDER "/result"
#define PLAN_INCLUDES "CUNINJA_INCLUDES"
#define PLAN_DEFINES "CUNINJA_DEFINES"

// What nvcc is shown in place of the source, or of a device link's objects.
const char *planned_input(const Request *request);
// What nvcc is shown in place of a flag that it would mangle.
const char *hidden_flag_name(size_t position);
// Fills in the steps from the recipe's request and answer, or says what is unknown.
void recipe_rewrite(Recipe *recipe, StrList hidden_flags);
