// The memory that a launch can reach: what its parameters and variables point into, and so on from there. Any
// word that holds an address of CUDA's counts as a pointer.
#pragma once

#include "inspect/verify/preload/injection.h"

enum { MISS_CACHE = 4096 };

typedef struct {
    CuStream stream;
    CaptureRegion *regions; // grows during a scan
    size_t region_count, variable_count;
    CapturePointer *pointers;
    size_t pointer_count;

    uint32_t *by_address; // of the allocations
    size_t allocation_count;
    uint64_t misses[MISS_CACHE];
} LaunchMemory;

// Call before any scan.
void reach_add_variable(LaunchMemory *reach, CuAddress address, size_t size);
// `from` names the holder, and where in it the bytes lie.
void reach_scan(LaunchMemory *reach, CapturePointer from, const char *bytes, size_t size);
void reach_free(LaunchMemory *reach);
