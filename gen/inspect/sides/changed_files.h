// The tracked files that differ between a revision and the checkout, by what a change in them can reach.
#pragma once

#include "inspect/sides/snapshot.h"
#include "workspace/workspace.h"

// Absolute paths. Each list is part of the one before.
typedef struct {
    StrList all;
    StrList unread;  // no CUDA compile reads them, so they may generate what one reads
    StrList scripts; // they are not C or C++ either, so they may also set a compile's flags
} ChangedFiles;

ChangedFiles changed_files_find(Snapshot *snapshot, const Workspace *workspace);
// Whether it was written after one of `changed` was. A deleted file has its folder's date.
bool is_newer_than_any(const char *path, StrList changed);
// `patterns` are globs for its name, with spaces between them.
bool is_named_like(const char *path, const char *patterns);
