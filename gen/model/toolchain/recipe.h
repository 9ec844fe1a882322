// Getting recipes: nvcc is asked once for each set of flags.
#pragma once

#include "model/toolchain/recipe_types.h"

bool recipe_get(Planner *planner, const Request *request, const Recipe **recipe);
// The flags with which plain nvcc does the same, but for the mode and the files.
bool request_nvcc_flags(const Request *request, StrList *result);
// Fails for a path that nvcc's own shell would misread.
bool nvcc_carries_path(const char *path);
const char *product_extension(Product product);
