// The targets of a build folder, on disk, for the commands that run what is built.
#pragma once

#include "base/layout.h"

typedef struct {
    const char *name, *type;
    const char *output; // the first, from the project's root; NULL if it has none
    StrList needs;      // of a program or a test: the targets to build before a run, itself first
    bool is_subproject; // it is another project's

    StrList test;           // the command; empty for a target that is no test
    StrList environment;    // NAME=VALUE
    StrList module_folders; // from which the Python modules among its "deps" import
    const char *folder;     // where the test runs, from the project's root
    double timeout;         // in seconds; 0 for none
} BuiltTarget;

typedef VEC(BuiltTarget) BuiltTargets;

const char *products_path(const Layout *layout);
bool products_write(const Layout *layout, BuiltTargets targets);
// Each after its dependencies, and else in the description's order.
BuiltTargets products_read(const Layout *layout);
