// Users' text in a makefile.
#pragma once

#include "base/list.h"

bool make_expresses(const char *path);
// Fails, by name, for a path that Make cannot express.
bool make_refuse(const char *path);
// For a target or a prerequisite.
const char *make_path(const char *path);
// The same for a path from the build folder, wherever Make runs.
const char *make_build_path(const char *path);
const char *make_build_paths(StrList paths);
// A prerequisite that forces its rule while a file is missing. A Makefile's .SECONDARY would let that pass.
const char *make_force_if_missing(const char *path);
// For an argument of a function such as $(call), which ends at a comma or a parenthesis.
const char *make_argument(const char *escaped);
