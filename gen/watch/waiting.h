// Waiting for a save, while a job may be running.
#pragma once

#include "base/subprocess.h"
#include "watch/snapshot.h"

typedef enum { WOKEN_BY_SAVE, WOKEN_BY_JOB, WOKEN_TO_END } Waking;

// Until a job has ended, or a signal asks for the end.
Waking wait_for_job(SubprocessSet *jobs);
// The same, or until a file differs from `snapshot`.
Waking wait_for_save(SubprocessSet *jobs, FolderScanner *scanner, const WatchSnapshot *snapshot);
// Until the saves have ceased, so that a burst of them makes one build. Gives the state by then.
Waking wait_for_rest(SubprocessSet *jobs, FolderScanner *scanner, const WatchSnapshot *snapshot,
                     WatchSnapshot *rested);
