// The limits that control groups put on this process, as a container or a batch job has them.
#pragma once

#include <stdint.h>

// The lowest limit in bytes from the process's own group upwards, or UINT64_MAX. `process` is its folder in
// /proc.
uint64_t cgroup_memory_limit(const char *process);
