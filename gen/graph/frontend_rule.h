// The rule for cicc or cudafe++, with its preprocessor.
#pragma once

#include "graph/graph.h"
#include "toolchain/recipe.h"

// `launcher` may be NULL.
void shape_frontend(const Recipe *recipe, const char *launcher, const RecipeStep *step, Rule *rule);
