// From a description to a Project, with its conditions, variables and globs worked out. The document must
// have passed document_validate; what the result depends on goes into the scope's `watched`.
#pragma once

#include "model/project/settings.h"

// With all its subprojects. `given` and `fresh` are as for scope_declare.
bool project_resolve(Scope *scope, const cJSON *given, StrList fresh, Project *project);
