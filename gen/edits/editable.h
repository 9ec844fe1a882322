// One editable PTX file, with all that bears on it.
#pragma once

#include "edits/store.h"
#include "ptx/merge.h"
#include "unit/unit.h"

typedef struct {
    EditStore store;
    const char *on_disk;  // NULL if the file is missing
    const char *text;     // with plain line ends; a missing file's is the last one seen
    const char *compiled; // NULL if it has never been made
    EditState state;      // the store's, or what can stand in for it

    // Set by editable_describe.
    Unit unit;
    const char *arch;
    const char *pin_path, *pin_text; // the text is NULL without a pin in force
    Pin pin;
} Editable;

// With `is_leftover`, the compiler no longer makes this file. Holds a lock until store_close.
bool editable_open(const Layout *layout, const char *path, bool is_leftover, Editable *editable);
bool editable_describe(Editable *editable);
bool editable_merge(Editable *editable, bool accept_stale, Merged *merged);
// A `cuninja ptx` command line for just this file.
const char *editable_command(const Editable *editable, const char *verb);
// "src/k.cu compute_90"
const char *editable_label(const Editable *editable);
// Why the stale changes are stale.
const char *editable_stale_cause(const Editable *editable, const Merged *merged, bool of_pin);
