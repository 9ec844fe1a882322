// The editable files, and the functions in them, that a `cuninja ptx` command is about.
#pragma once

#include "edits/guard/editable.h"
#include "edits/pins/change_filter.h"
#include "edits/pins/orphans.h"
#include "formats/ptx/kernel_name.h"
#include "workspace/workspace.h"

typedef struct {
    const Unit *unit;
    UnitFile ptx;
} Selected;

typedef VEC(Selected) SelectedFiles;

typedef struct {
    const Query *query;
    Workspace workspace;
    PinSearch search;
    const char *operand; // SOURCE as an absolute path, or NULL
    // Whether that is a pin of one of the files, and its items. Read at once, since the command may remove
    // it.
    bool names_pin;
    Map pinned_keys;
    const char *header; // its text, if SOURCE is one
    SelectedFiles files;
    NameMatch match; // how well the best of all functions fits --kernel
} Selection;

// Opens the workspace, and finds the files that SOURCE, --target, --variant and --arch name. SOURCE may also
// be an editable file, a pin, or a header, which stands for the functions that it names in all that include
// it.
bool selection_open(const Query *query, Selection *selection);
// Fails, and says why, if there is no such file.
bool selection_require(const Selection *selection);
// Drops the files that have no pin, and are known to be as the compiler made them.
void selection_keep_touched(Selection *selection);
// Drops the files whose PTX cannot be edited, and fails if that leaves none.
bool selection_drop_frozen(Selection *selection);
// Drops the files of the nvcc wrapper's outputs that are gone, where their source has one that is there.
void selection_drop_dead_outputs(Selection *selection);
// Brings the compiler's PTX up to date.
bool selection_refresh(const Selection *selection);
bool unit_is_wanted(const Query *query, const Unit *unit);
bool selection_is_operand(const Selection *selection, const char *path);
// Whether SOURCE stands for this file. True if there is no SOURCE.
bool selection_names_file(Selection *selection, const Unit *unit, const UnitFile *ptx);
// Those of the build's orphans that the options name.
OrphanSearch selection_orphans(const Selection *selection);

typedef bool FileAction(const Selection *selection, Editable *editable, void *context);

// Calls `action` with each file open and described, until one fails.
bool selection_each(const Selection *selection, FileAction *action, void *context);
// Whether another unit compiles the same source.
bool selection_shares_source(const Selection *selection, const Unit *unit);
// After a command has changed the file or its pins. What still stands in the way is for the next build to
// refuse.
bool settle_if_possible(Editable *editable);

// selection_functions.c

// Finds how well --kernel fits, and fails if it fits nothing. Call once the PTX is there.
bool selection_match_kernel(Selection *selection, Orphans orphans);
// Whether the PTX of this file has a function that --kernel chooses.
bool selection_has_kernel(const Selection *selection, const Selected *selected);
// Whether --kernel or a header leaves some functions out.
bool selection_is_by_function(const Selection *selection);
bool selection_chooses(const Selection *selection, const char *symbol);
// Where SOURCE is a pin, that leaves its own changes and the hand edits of its items.
Changes selection_filter(const Selection *selection, Changes changes);
ChangeFilter selection_as_filter(const Selection *selection);
// Selects the files that have an edit or a pin, with the compiler's PTX up to date.
bool selection_open_touched(const Query *query, Selection *selection);
// The editable files that the query names, made if need be, as the user would write their paths.
bool selection_paths(const Query *query, StrList *paths);
