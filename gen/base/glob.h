// Patterns with *, ?, [] and **.
#pragma once

#include "base/list.h"

// Whether a search stays out of `folder`.
typedef bool GlobSkip(const char *folder);

// False for the name of an existing file, whatever it holds.
bool glob_is_pattern(const char *path);
// The regular files that match, sorted. Adds every folder that it read to `watched`.
StrList glob_search(const char *pattern, GlobSkip *skip, StrList *watched);
// Also true for a `path` that is spelled like `pattern`, or lies in a folder that is.
bool glob_matches(const char *pattern, const char *path);
// Adds `path` to `watched` or, while it is missing, the folder that would notice its coming.
void glob_watch(const char *path, StrList *watched);
