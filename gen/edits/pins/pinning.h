// From hand edits to pins.
#pragma once

#include "edits/pins/change_filter.h"
#include "edits/pins/pin_files.h"

// What the user says of the pins. NULL keeps what a pin has.
typedef struct {
    const char *why;
    const double *rtol, *atol;
} PinRemarks;

typedef struct {
    ChangeFilter filter;
    bool restricts;     // the new pins are for this unit's target alone
    bool shares_source; // another unit compiles the same source
    PinRemarks remarks;
} PinRequest;

// Fails if a pin for all targets could not hold both these edits and those `seen` in earlier calls.
bool edits_agree(const Editable *editable, const Merged *merged, Changes edits, Map *seen);
// Pins the chosen edits of a file that has passed the guard. Pins that they replace go.
bool pin_edits(Editable *editable, const Merged *merged, Changes chosen, PinRequest request,
               PinEvents *events);
// Gives the remarks to the chosen pins in force, and brings their other notes up to date.
bool pins_annotate(const Editable *editable, const Merged *merged, PinRequest request, PinEvents *events);
// Rewrites stale pins against the compiler's present PTX.
bool pins_keep(const Editable *editable, const Merged *merged, Changes chosen, bool shares_source,
               PinEvents *events);
// Gives a file of its own to each pin in force that shares one.
bool pins_upgrade(const Editable *editable, const Merged *merged, bool shares_source, PinEvents *events);
