// A git revision's files, in the user's cache. They lie at their usual paths below a prefix, with links to
// what git ignores and to the folders around the checkout, so that a build's relative paths keep their
// meaning. Neither the checkout nor git's state is touched.
#pragma once

#include "base/list.h"
#include "base/map.h"

typedef struct {
    const char *top; // of the checkout
    const char *name, *commit;
    const char *prefix;
    // Absolute, and in the checkout: the revision's files, and those that only one side has.
    StrList files, gone, added;
    StrList touched;            // the tracked files that git does not know to be the same
    StrList ignored, untracked; // a folder stands for all in it
    Map differences;
} Snapshot;

typedef struct {
    const char *path; // in the checkout
    Bytes content;
} SnapshotFile;

typedef VEC(SnapshotFile) SnapshotFiles;

// Whether the folder is in a checkout.
bool snapshot_is_possible(const char *folder);
// `folder` is any in the checkout. The copy is locked until the process ends.
bool snapshot_open(const char *folder, const char *revision, Snapshot *snapshot);
// Another copy, in the empty folder `prefix`, with no links.
bool snapshot_export(const Snapshot *snapshot, const char *prefix);
// Adds the links. `own` are the paths that the copy must have to itself, since something will write there.
bool snapshot_link(const Snapshot *snapshot, StrList paths, StrList own);
// The same, but `files` take the place of their links until the next call of this.
bool snapshot_link_except(Snapshot *snapshot, StrList paths, StrList own, SnapshotFiles files);
// The copy's path for an absolute one.
const char *snapshot_path(const Snapshot *snapshot, const char *path);
// Whether the copy has something else at this absolute path.
bool snapshot_differs(Snapshot *snapshot, const char *path);
