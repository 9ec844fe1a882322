// The CUDA driver, in the process that replays, and the addresses at which the program had its memory.
#pragma once

#include "inspect/replay/capture.h"
#include "inspect/replay/cuda_driver.h"

extern Driver cuda;

typedef struct {
    CuAddress start, end;
} AddressRange;

typedef VEC(AddressRange) AddressRanges;

// Fails with "cannot ACTION", and the driver's reason.
bool gpu_check(const char *action, CuResult result);
// The architecture of the first GPU, such as 90. Another process asks, so this one may still fork.
bool gpu_probe(unsigned *arch);

// What must be mapped for a capture's allocations: whole pages of the GPU's, with a margin. In order.
AddressRanges capture_pages(const Capture *capture);
// Starts the driver, and reserves those of the ranges that are free in this process.
bool gpu_start(AddressRanges wanted);
// Makes the capture's GPU, or one like it, the current one.
bool gpu_choose(const Capture *capture, int *device);
// Puts memory at the range if that is reserved, and else elsewhere.
bool gpu_map(AddressRange range, int device, CuAddress *address);
void gpu_unmap(AddressRange range, CuAddress address);
// Either address may be the host's. The first only queues the copy.
bool gpu_copy(CuAddress to, CuAddress from, size_t size);
bool gpu_copy_and_wait(CuAddress to, CuAddress from, size_t size);
