// What `cuninja ptx` and `cuninja report` work on: a build folder, or the stand-in's.
#pragma once

#include "cli/options.h"
#include "folder/memory.h"
#include "graph/manifest.h"

typedef struct {
    BuildFolder folder;
    bool is_stand_in;
    const char *start; // the folder in which the command was given
    Units units;
} Workspace;

typedef struct {
    const Unit *unit;
    ArchFile ptx;
} Selected;

typedef VEC(Selected) Selection;

// Leaves the process in the project's root. With `generate_first`, a build folder's rules are brought up to
// date.
bool workspace_open(const Options *options, bool generate_first, Workspace *workspace);
// Builds these files if there are rules for them.
bool workspace_build(const Workspace *workspace, StrList paths);
// The editable files that SOURCE, --target, --variant and --arch name. `changing` refuses those of several
// compiles.
bool workspace_select(const Workspace *workspace, const Options *options, bool changing,
                      Selection *selection);
// Brings the compiler's PTX up to date for those that are edited or pinned, and drops the others.
bool workspace_refresh(const Workspace *workspace, Selection *selection);
// `path` as the user would write it.
const char *workspace_shown(const Workspace *workspace, const char *path);
// Whether "compute_90" or "sm_90" is what --arch asks for.
bool arch_is_wanted(const Options *options, const char *arch);
