// What `cuninja ptx` and `cuninja report` work on: a build folder, or the nvcc wrapper's.
#pragma once

#include "model/unit/unit.h"
#include "run/folder/build_folder.h"
#include "workspace/query.h"

typedef struct {
    BuildFolder folder;
    const char *start; // the folder in which the command was given
    Units units;
} Workspace;

// Where to look for the nvcc wrapper's folders, until one place has what is wanted. None if a description is
// meant. `source` may be NULL.
StrList workspace_tops(const Query *query, const char *source);
StrList workspace_folders_below(const Query *query, const char *top);
// All in the nearest place that has any; none if a description is meant.
StrList workspace_wrapper_folders(const Query *query);
// Leaves the process in the project's root. With `generate_first`, a build folder's rules are brought up to
// date.
bool workspace_open(const Query *query, bool generate_first, Workspace *workspace);
// Builds these files, or as many as it can, if there are rules for them.
bool workspace_build(const Workspace *workspace, StrList paths);
// After a build that has failed: whether this editable file is up to date all the same.
bool workspace_has_built(const Workspace *workspace, const char *editable);
// `path` as the user would write it.
const char *workspace_shown(const Workspace *workspace, const char *path);

// folder_choice.c. Those of the nvcc wrapper's folders that fit the query best; none if a description is
// meant. Unless `wants_all`, those with an edit or a pin, or else the first. A query that changes files must
// fit just one.
bool folders_choose(const Query *query, bool wants_all, StrList *folders);
