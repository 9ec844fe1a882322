// Finding the nvcc wrapper's folders. It keeps one wherever a build calls it, so a project may have many.
#pragma once

#include "base/list.h"

typedef struct {
    StrList folders;     // the nvcc wrapper's, absolute, the nearest first
    StrList pin_folders; // each ptx/ on the way
    StrList searched;    // all other folders on the way
} Found;

// Adds `folder`, if it is the wrapper's.
void search_add(const char *folder, Found *found);
// What is in and below `top`, which may be such a folder itself. Gives up on a huge tree, such as a home
// folder.
void search_below(const char *top, Found *found);
bool search_has_makefile(const char *folder);
// Whether `folder` has the files of a build.
bool search_is_project(const char *folder);
// `folder` and those above it, as far as they may be the top of its project; the nearest first.
StrList search_tops(const char *folder);
