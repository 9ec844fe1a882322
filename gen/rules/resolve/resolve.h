// Asking nvcc and the disk all that the graph depends on.
#pragma once

#include "model/unit/products.h"
#include "model/unit/subproject_roots.h"
#include "rules/resolve/resolved.h"

// The layout and `with_exports` must be set. For `native`, see archs_add.
bool resolve(Scope *scope, const Project *project, Toolchain *toolchain, const char **native,
             Resolved *resolved);
// Every compile and device link, for the manifest.
Units resolved_units(const Resolved *resolved);
BuiltTargets resolved_products(const Resolved *resolved);
const Subprojects *resolved_subprojects(const Resolved *resolved);
