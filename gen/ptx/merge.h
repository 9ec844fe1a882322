// The compiler's PTX, a pin and a hand edit, made into one text. No files are touched here.
#pragma once

#include "ptx/pin.h"

typedef struct {
    const char *path;     // of the editable file
    const char *base;     // the compiler's PTX that the editable file started from
    const char *written;  // that with the pin of the time: the editable file as cuninja wrote it
    const char *text;     // the editable file now
    const char *compiled; // the compiler's PTX now
    const Pin *pin;       // or NULL
    const char *module_id, *options;
    bool accept_stale;
} MergeInput;

typedef struct {
    const PtxModule *base, *compiled;
    const PtxModule *result;
    const char *written;
    Changes edited, pinned;          // in the result
    Changes reverted;                // pinned, but put back by hand to the compiler's code
    Changes stale_edits, stale_pins; // with any of these, the result must not be used
    Changes skipped;                 // of a pin made under other options
    Pin kept_pin;                    // with the stale changes accepted
} Merged;

bool merge(const MergeInput *input, Merged *merged);
