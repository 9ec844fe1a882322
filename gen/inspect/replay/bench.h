// One saved launch, set up on the GPU for both versions of its kernel.
#pragma once

#include "inspect/replay/gpu_memory.h"
#include "inspect/replay/own_kernels.h"
#include "inspect/replay/results.h"

typedef struct {
    const ReplayJob *job;
    const ReplayLaunch *launch;
    const Capture *capture;
    int device;
    CuModule modules[VERSION_COUNT], own_module;
    CuFunction functions[VERSION_COUNT];
    void **arguments[VERSION_COUNT];
    OwnKernels own;
    GpuMemory memory;
    double other_seconds; // the longest that the other side has taken

    // After a failure. With `is_broken`, the process can run nothing more.
    Outcome fault;
    bool is_broken;
} Bench;

// Takes the first three members. Close it even if this fails.
bool bench_open(Bench *bench);
void bench_close(Bench *bench);
// Queues the kernel, on the memory as it is.
bool bench_launch(Bench *bench, CodeVersion version);
bool bench_wait(Bench *bench, CodeVersion version);
double seconds_now(void);

// bench_check.c. Runs each version several times, and puts what differs into `result`.
bool bench_check(Bench *bench, cJSON *result);
// bench_time.c. Call after bench_check, which finds the memory that each run must get back.
bool bench_time(Bench *bench, cJSON *result);
