// The editable files that a `cuninja ptx` command is about.
#pragma once

#include "cli/workspace.h"

typedef struct {
    const Unit *unit;
    UnitFile ptx;
} Selected;

typedef VEC(Selected) Selection;

// Those that SOURCE, --target, --variant and --arch name. `changing` refuses those of several compiles.
bool workspace_select(const Workspace *workspace, const Options *options, bool changing,
                      Selection *selection);
// Brings the compiler's PTX up to date for those that are edited or pinned, and drops the others.
bool workspace_refresh(const Workspace *workspace, Selection *selection);
