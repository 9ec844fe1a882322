// A guess at the sources that are yet to come, so that even the first of a group can parse for the others. A
// wrong guess costs time only.
#pragma once

#include "run/share/shared_build.h"

// How many other sources in the folder of `source` begin with the same directives. Stops once that is
// clearly more than there are cores. Below that it is 0, but on a small machine.
size_t siblings_to_come(const char *source);
// Notes that the build compiles `source`.
void siblings_note(const SharedBuild *build, const char *source);
// Whether it has come to more than one source.
bool siblings_are_compiled(const SharedBuild *build);
