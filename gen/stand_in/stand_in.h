// cuninja-nvcc: nvcc's command line, with each CUDA compile going through the split pipeline.
#pragma once

#include "base/list.h"

// Returns the exit status, unless the real nvcc takes over the process.
int stand_in_run(StrList words);
