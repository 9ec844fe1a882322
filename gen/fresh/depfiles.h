// The depfiles from which Ninja and Make learn what a step has read. Files that do not exist are left out.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// The date of a tripwire, in seconds. Ninja takes 0 for a missing file.
enum { LONG_AGO = 24 * 60 * 60 };

// `tripwires` are listed even if they are missing.
bool depfile_for_ninja(const Layout *layout, const char *output, StrList files, StrList tripwires);
bool depfile_for_make(const Layout *layout, const char *output, StrList files);

// Ninja runs an audit when one of these folders changes, when the build folder has moved, and, with `always`,
// at every build until ninja_folders_forget.
bool ninja_folders_set(const Layout *layout, StrList folders, bool always);
// Only for an audit that Ninja runs: until then its log may hold a date in the future, which hides all
// changes.
bool ninja_folders_forget(const Layout *layout);
bool ninja_folders_add(const Layout *layout, StrList folders);
