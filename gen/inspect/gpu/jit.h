// Commands that compile their kernels as they start, as torch.utils.cpp_extension.load does. With plain nvcc
// they would build again, without the edits.
#pragma once

#include "workspace/query.h"

// If the nvcc wrapper has built something that `command` may build again, gives this process the environment
// of `cuninja exec`.
bool jit_keep_edits(const Query *query, StrList command);
