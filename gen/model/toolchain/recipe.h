// Getting recipes: nvcc is asked once for each set of flags.
#pragma once

#include "model/toolchain/recipe_types.h"

bool recipe_get(Planner *planner, const Request *request, const Recipe **recipe);
// Fails for a path that nvcc's own shell would misread.
bool nvcc_carries_path(const char *path);
const char *product_extension(Product product);
