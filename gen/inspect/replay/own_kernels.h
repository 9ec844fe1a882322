// The two kernels that a replay runs besides the user's. templates/replay.ptx has them.
#pragma once

#include "inspect/replay/cuda_driver.h"

#include <stdbool.h>

// Makes their cubin, unless `folder` has it.
bool own_kernels_build(const char *ptxas, unsigned arch, const char *folder, const char **cubin);

typedef struct {
    CuFunction scrub, compare;
    CuLaunchConfig scrub_config;
} OwnKernels;

bool own_kernels_open(OwnKernels *kernels, CuModule module, int device);
// Overwrites all shared memory. Otherwise an edit that reads it too early would find there what the other
// version's run has left: the right values.
bool own_kernels_scrub(const OwnKernels *kernels);
// Sets a byte at `flags` for each of so many pages that differs. Both are aligned to COMPARE_ALIGNMENT.
bool own_kernels_compare(const OwnKernels *kernels, CuAddress a, CuAddress b, size_t pages, CuAddress flags);

enum { COMPARE_ALIGNMENT = 16 };
