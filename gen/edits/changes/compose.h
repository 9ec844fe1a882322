// The compiler's PTX, pins and a hand edit, made into one text. No files are touched here.
#pragma once

#include "edits/changes/fit.h"

typedef struct {
    const char *path;     // of the editable file
    const char *base;     // the compiler's PTX that the editable file started from
    const char *written;  // that with the pins of the time: the editable file as cuninja wrote it
    const char *text;     // the editable file now
    const char *compiled; // the compiler's PTX now
    Pins pins;
    PinContext context;
    Map old_bases; // the modules that the text's stale marks name
} MergeInput;

typedef struct {
    const PtxModule *base, *compiled;
    const PtxModule *result;
    const char *written;
    SortedPins pins;
    Changes edited, pinned; // in the result
    Changes reverted;       // pinned, but put back by hand to the compiler's code
    // With any of these, the result must not be used. A stale pin does not count while an edit replaces it.
    Changes stale_edits, stale_pins, conflicts;
} Merged;

bool merge(const MergeInput *input, Merged *merged);
// The compiler's PTX with the pins in force, and `edits` over them.
const char *merged_text(const Merged *merged, Changes edits);
// Stands for the edits and pins in the result, and for nothing else in it; "" if there are none.
const char *merged_digest(const Merged *merged);
// The value of the mark by which an edit replaces this pinned change.
const char *replaced_pin_name(const Change *change);

// warnings.c. A warning for each edit or pin of the result that cannot take effect, or only in part.
StrList warnings_of_changes(const Merged *merged, bool is_relocatable);
