// From hand edits to pins.
#pragma once

#include "edits/editable.h"

typedef struct {
    bool restricts;     // the new pins are for this unit's target alone
    bool shares_source; // another unit compiles the same source
} PinRequest;

typedef struct {
    const char *title, *path;
    const char *copy; // of a pin that was removed; NULL for one that was written
} PinEvent;

typedef VEC(PinEvent) PinEvents;

// Fails if a pin for all targets could not hold both these edits and those `seen` in earlier calls.
bool edits_agree(const Editable *editable, const Merged *merged, Changes edits, Map *seen);
// Pins the chosen edits of a file that has passed the guard. Pins that they replace go.
bool pin_edits(Editable *editable, const Merged *merged, Changes chosen, PinRequest request,
               PinEvents *events);
// Rewrites stale pins against the compiler's present PTX.
bool pins_keep(const Editable *editable, const Merged *merged, Changes chosen, bool shares_source,
               PinEvents *events);
// Makes format 2 of what applies of a pin of format 1.
bool pins_upgrade(const Editable *editable, const Merged *merged, bool shares_source, PinEvents *events);
// Given `compiled`, a pin of format 1 also loses the helpers that only these changes need.
bool unpin_changes(const Layout *layout, Changes changes, const PtxModule *compiled, PinEvents *events);
