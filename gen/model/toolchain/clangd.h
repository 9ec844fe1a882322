// Flags with which clangd reads CUDA source.
#pragma once

#include "model/toolchain/toolchain.h"

// `prelude` is where the text of template_clangd_prelude is written. Only flags that change the meaning of
// the source are kept.
StrList clangd_cuda_flags(const Toolchain *toolchain, const char *prelude, const char *arch,
                          StrList nvcc_flags, StrList host_flags);
