// The state of all files of interest at one moment. Comparing two snapshots says what has changed; inotify
// only says when to take another. So a lost event, or a watch that was set late, loses no save.
#pragma once

#include "model/probe/accesses.h"
#include "watch/watch_list.h"

// What a job that is running writes.
typedef struct {
    const char *path; // NULL if it is not logged
    int64_t start;    // by the clock that dates files
} WriteLog;

typedef struct {
    int inotify; // -1 if there is none
    const WatchList *watch_list;
    int trouble;     // the errno for which a folder has no watch, or 0
    Map old_folders; // subfolders that were there all along, and that no record names
    bool has_snapshot;
    WriteLog run_log, whole_log; // of the run, and of the whole compile that follows a draft
    StrList drafted;             // the editable files that the latter will rewrite
} FolderScanner;

typedef struct {
    StrList paths;
    Map signatures;
    Map bystanders; // those of which only the coming and going counts
} WatchSnapshot;

// Watches each folder before it looks into it.
WatchSnapshot snapshot_take(FolderScanner *scanner);
StrList snapshot_changes(const WatchSnapshot *before, const WatchSnapshot *now);
// Those of the changes that are not the running jobs' own.
StrList snapshot_saves(const FolderScanner *scanner, const WatchSnapshot *before, const WatchSnapshot *now);
// Empties the queue of events. True if one of them may be of interest.
bool snapshot_is_due(const FolderScanner *scanner);

// saves.c. The saves during a build. Each change is one, unless the records show that the build has read it,
// or `writes` that the build has made it. `before` has the signatures from before the build, as far as they
// were known.
StrList saves_during_build(const WatchList *watch_list, const Map *before, const WatchSnapshot *now,
                           const Accesses *writes);
