// The disk at one moment, and whether a record still holds on it. Each file is looked at once.
#pragma once

#include "base/file.h"
#include "base/layout.h"
#include "base/map.h"
#include "rules/fresh/record.h"

// Set for a build that may make drafts, with another value for each. A draft's record holds this variable,
// and no check leaves it out.
#define DRAFT_LOG_VARIABLE "CUNINJA_DRAFT_LOG"

typedef struct {
    const Layout *layout;
    bool ignores_variables; // for a caller that cannot know the steps' environment
    Map files, listings, findings, nearest_folders;
    // What the searches of folders have come across.
    StrList subfolders, matches;
    StrList dangling; // links that would match if they led somewhere
} Disk;

// As it was when its signature was taken.
FileInfo disk_file_info(Disk *disk, const char *path);
// When one of the matches had last changed, as it was found.
int64_t disk_match_changed(const Disk *disk, const char *match);
// What a record would note of `name`; of a folder, only the signature.
const char *disk_value_now(const Layout *layout, SeenKind kind, const char *name) NEVER_NULL;
// Adds the present state of `name`. A folder's depends on the headers and probes, so those come first.
void disk_observe(Disk *disk, Record *record, SeenKind kind, const char *name);
// The same for these folders, and for those below them that a search comes across.
void disk_observe_folders(Disk *disk, Record *record, StrList folders);
bool disk_bears_out(Disk *disk, const Record *record);
// The same for what is of one kind.
bool disk_bears_out_kind(Disk *disk, const Record *record, SeenKind kind);
// Whether a package put the file there. Such files are checked like any other, but no build changes them.
bool path_is_installed(const char *path);
// A compiler tries each file in a folder NAME.gch as the precompiled form of NAME.
bool is_precompiled_folder(const char *path);
// Whether it is hidden, or an editor's swap file or backup.
bool name_is_scratch(const char *name);
// The names in `folder`, without those and Python's cache, which come and go.
StrList names_that_count(const char *folder);
