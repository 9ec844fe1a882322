// Patterns with *, ?, [] and **. A wildcard matches no hidden name, and ** follows no link.
#pragma once

#include "base/list.h"
#include "base/map.h"

// Whether a search stays out of `folder`.
typedef bool GlobSkip(const char *folder);

// Searches that share what they read, so that many patterns in one folder list it once. They do not see later
// changes to the disk.
typedef struct {
    GlobSkip *skip; // or NULL
    // Gets each folder whose listing decides a result: all but the skipped ones, and those on the way to a
    // place outside the working folder.
    StrList *watched;
    Map entries;
} Globber;

// Names that many patterns are tried on. A zeroed one is empty; add to `names` at any time.
typedef struct {
    StrList names;
    StrList by_start, by_end;
} GlobIndex;

bool glob_has_wildcard(const char *text);
// False for the name of an existing file, whatever it holds.
bool glob_is_pattern(const char *path);
// The regular files that match, sorted.
StrList glob_search(Globber *globber, const char *pattern);
// Also true for a `path` that is spelled like `pattern`, or lies in a folder that is.
bool glob_matches(const char *pattern, const char *path);
// The names that may match, by the plain start or end of `pattern`. A view of the index: do not change it.
StrList glob_candidates(GlobIndex *index, const char *pattern);
// Adds `path` to `watched` or, while it is missing, the folder that would notice its coming.
void glob_watch(const char *path, StrList *watched);
