// The depfiles from which Ninja and Make learn what a step has read. Files that do not exist are left out.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// `tripwires` are listed even if they are missing.
bool depfile_for_ninja(const Layout *layout, const char *output, StrList files, StrList tripwires);
bool depfile_for_make(const Layout *layout, const char *output, StrList files);

// Ninja runs an audit when one of these folders changes, when the build folder has moved, and, with `always`,
// at every build.
bool ninja_folders_set(const Layout *layout, StrList folders, bool always);
bool ninja_folders_add(const Layout *layout, StrList folders);
