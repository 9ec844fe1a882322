// Where a build's subprojects lie, on disk: their pins are their own.
#pragma once

#include "base/layout.h"

// For each, its root and its part of the build folder.
typedef VEC(Layout) Subprojects;

const char *subproject_roots_path(const Layout *layout);
// Without any, there is no file.
bool subproject_roots_write(const Layout *layout, const Subprojects *projects);
const Subprojects *subproject_roots_read(const Layout *layout);
