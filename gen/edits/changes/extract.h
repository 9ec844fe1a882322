// The part of a module that ptxas needs to assemble some of its items.
#pragma once

#include "edits/changes/dependencies.h"

// `roots` and all that they reach, without debug information. With `keeps_lines`, each line keeps its number.
const char *ptx_extract(const PtxModule *module, PtxItems roots, bool keeps_lines);
// Whether -G made it.
bool ptx_is_for_debugging(const PtxModule *module);
