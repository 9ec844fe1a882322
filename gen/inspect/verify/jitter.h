// A missing barrier seldom shows by itself, since the warps of a block tend to keep in step. So a kernel
// whose barriers have changed also runs with delays that pull them apart.
#pragma once

#include "inspect/verify/kernel_code.h"

// Whether barriers stand in other places among the loads and stores.
bool barriers_differ(const KernelCode *a, const KernelCode *b);
// Each warp sleeps for a time of its own, at the start and after each barrier. It takes no line information.
const char *with_jitter(Bytes function) NEVER_NULL;
// The PTX of its own file, cut down to what it reaches, with those delays.
const char *kernel_with_jitter(const KernelCode *code);
