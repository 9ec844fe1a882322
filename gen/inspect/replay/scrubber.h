// A kernel that overwrites all shared memory. Without it, an edit that reads shared memory too early would
// find there what the other version's run has left: the right values.
#pragma once

#include "inspect/replay/cuda_driver.h"

#include <stdbool.h>

// Makes its cubin, unless `path` has it.
bool scrubber_build(const char *ptxas, unsigned arch, const char *path);

typedef struct {
    CuFunction function;
    CuLaunchConfig config;
} Scrubber;

bool scrubber_open(Scrubber *scrubber, CuModule module, int device);
bool scrubber_launch(const Scrubber *scrubber);
