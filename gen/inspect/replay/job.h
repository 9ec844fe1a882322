// What cuninja asks of the process that replays launches. That is a process of its own, since it wants the
// program's addresses to be free, and since a kernel that crashes or hangs takes it along.
#pragma once

#include "inspect/replay/compare.h"

// Its hidden command, which takes the job's file.
#define REPLAY_COMMAND "replay-job"

typedef enum { VERSION_OTHER, VERSION_YOURS, VERSION_COUNT } CodeVersion;

typedef enum {
    REPLAY_CHECK,
    REPLAY_CHECK_AND_TIME,
    REPLAY_ONCE, // only yours, for a tool to watch
} ReplayMode;

typedef struct {
    const char *capture;
    const char *cubins[VERSION_COUNT];
    Tolerance tolerance;
    bool has_exact_sizes; // in place of the same addresses, so that a tool sees where allocations end
    bool is_jittered;     // it repeats the one before with delays, and counts only if it shows a race
    // Their regions count on from the capture's into `new_variables`.
    BufferViews buffers;
    StrList new_variables; // that the capture lacks
    StrList own_variables; // like those, they start with each version's own value
    StrList needed_variables[VERSION_COUNT];
} ReplayLaunch;

typedef struct {
    ReplayMode mode;
    size_t timeout;          // in seconds, for one launch
    bool is_timeout_set;     // by the user; otherwise yours may take only so much longer than the other
    const char *other;       // its title
    const char *own_kernels; // see own_kernels.h
    const char *results;     // the file that gets a line for each launch; see results.h
    VEC(ReplayLaunch) launches;
} ReplayJob;

bool job_write(const char *path, const ReplayJob *job);
bool job_read(const char *path, ReplayJob *job);
