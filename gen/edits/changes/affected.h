// Which functions an edit bears on.
#pragma once

#include "edits/changes/change.h"

// Adds the names of the functions of `module` that are among `changes`, or use what is, however indirectly.
void functions_affected(const PtxModule *module, Changes changes, Map *names);
