// One editable PTX file, with all that bears on it.
#pragma once

#include "edits/changes/compose.h"
#include "edits/guard/store.h"
#include "model/unit/pin_places.h"
#include "model/unit/unit.h"

typedef struct {
    EditStore store;
    const char *on_disk;  // NULL if the file is missing or empty
    const char *text;     // with plain line ends; a missing file's is the last one seen
    const char *compiled; // NULL if it has never been made
    EditState state;      // the store's, or what can stand in for it
    bool is_rewritten;    // `text` has marks or a module id that the file has yet to get

    // Set by editable_describe.
    Unit unit;
    const char *arch;
    StrList pin_paths, pin_texts; // of its source and architecture; none if the build uses no pins
} Editable;

// With `is_leftover`, the compiler no longer makes this file. Holds a lock until store_close.
bool editable_open(const Layout *layout, const char *path, bool is_leftover, Editable *editable);
// Looks its unit up, unless `unit` is given.
bool editable_describe(Editable *editable, const Unit *unit);
// Reads all again, after a change.
bool editable_reopen(Editable *editable);
// Whether its text differs from what cuninja wrote there.
bool editable_is_edited(const Editable *editable);
// The same for a file that is not open. One that cannot be read counts as edited.
bool editable_path_is_edited(const Layout *layout, const char *path);
bool editable_merge(const Editable *editable, Merged *merged);
// For readers: opens, describes and merges the file, and frees its lock again. `unit` may be NULL.
bool editable_load(const Layout *layout, const char *path, const Unit *unit, Editable *editable,
                   Merged *merged);
// Whether it is no edit, but old code that an old copy of the file has brought back. Such a change is stale.
bool change_is_outdated(const Change *change);
// "src/k.cu compute_90"
static inline const char *editable_label(const Editable *editable)
{
    return str_format("%s %s", unit_label(&editable->unit), editable->arch);
}

// toolkit_queries.c. For a file that is open and described.
PinContext pin_context(const Editable *editable);
