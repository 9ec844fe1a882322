// cuninja-nvcc: nvcc's command line, with each CUDA compile going through the split pipeline.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// Returns the exit status, unless the real nvcc takes over the process.
int stand_in_run(StrList words);
// For the working folder.
Layout stand_in_layout(void);
// For the working folder that `folder` was made for.
Layout stand_in_layout_at(const char *folder);
