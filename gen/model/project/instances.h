// The targets that "matrix" and "foreach" make of one member of "targets".
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

typedef VEC(Instance) Instances;

// A member with neither key has one instance.
bool instances_of(Scope *scope, const Project *project, const cJSON *origin, Instances *instances);
