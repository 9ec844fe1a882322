// Work that is split among the processors.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef bool IndexedJob(size_t index, const void *context);

// Runs `job` for each index below `count`, in a process of its own. What it prints is shown only as the
// error, if it fails.
bool in_parallel(size_t count, IndexedJob *job, const void *context);
