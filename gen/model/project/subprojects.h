// The key "projects": which descriptions make up a build, and with which options.
#pragma once

#include "model/project/scope.h"

typedef VEC(Scope *) Scopes;

typedef struct {
    Scopes from_outside; // `outermost` first, and each other after the one that gave it its name
    Scopes from_inside;  // each after all its subprojects
} Family;

// Reads and declares each once, and fills the scopes' `subprojects`. `given` and `fresh` are as for
// scope_declare.
bool add_subprojects(Scope *outermost, const cJSON *given, StrList fresh, Family *family);
