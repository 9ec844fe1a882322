// From a description to a Project, with its conditions, variables and globs worked out. The document must
// have passed shape_check; what the result depends on goes into the scope's `watched`.
#pragma once

#include "project/settings.h"

// `archs` is the value of -D archs, or NULL.
bool project_resolve(Scope *scope, const char *archs, Project *project);
