// Feature checks: vars with "compiles", which say whether a text would compile as a source of the project.
#pragma once

#include "model/project/scope.h"

bool check_evaluate(Scope *scope, const cJSON *var, bool *passes);
