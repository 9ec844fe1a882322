// Where the projects lie that a build takes in, on disk: their pins are their own.
#pragma once

#include "base/layout.h"

// For each, its root and its part of the build folder.
typedef VEC(Layout) TakenIn;

const char *taken_in_path(const Layout *layout);
// Without any, there is no file.
bool taken_in_write(const Layout *layout, const TakenIn *projects);
const TakenIn *taken_in_read(const Layout *layout);
