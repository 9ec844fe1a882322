// A guess at the sources that are yet to come, so that even the first of a group can parse for the others. A
// wrong guess costs time only.
#pragma once

#include "run/share/shared_build.h"

// How many other sources in the folder of `source` begin with the same directives. Stops at a few.
size_t siblings_alike(const char *source);
// Notes that the build compiles `source`.
void siblings_note(const SharedBuild *build, const char *source);
// Whether it has come to more than one source.
bool siblings_are_compiled(const SharedBuild *build);
