// The limits that control groups put on this process, as a container or a batch job has them.
#pragma once

#include <stdint.h>

// In bytes: the lowest from the process's own group upwards, or UINT64_MAX.
typedef struct {
    uint64_t limit, available;
    const char *group; // the folder of the one that sets the limit
} CgroupMemory;

// `process` is its folder in /proc.
CgroupMemory cgroup_memory(const char *process);
