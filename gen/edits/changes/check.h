// Edits that would crash, or not take effect.
#pragma once

#include "edits/changes/change.h"

// Fails unless `edited` still offers the kernels and variables that the host stub of `compiled` registers.
bool check_against_stub(const PtxModule *compiled, const PtxModule *edited);
// `module` with those of its weak items that `changes` name made strong, so that they win a device link.
const char *with_strong_edits(const PtxModule *module, Changes changes);
