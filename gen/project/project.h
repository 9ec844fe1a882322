// A description with its conditions, variables and globs worked out.
#pragma once

#include "project/settings.h"

// `archs` is the value of -D archs, or NULL.
bool project_resolve(Scope *scope, const char *archs, Project *project);
