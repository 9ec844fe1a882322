// Whether an edit or a pin still applies to the compiler's PTX, and which of several pins does.
#pragma once

#include "ptx/pin.h"

// Whether `compiled` is still what was edited, or has itself become what the edit made of it.
bool change_fits(const Change *change, const PtxModule *compiled);
// Those of its grounds that no longer hold.
Grounds change_lost_grounds(const Change *change, const PtxModule *compiled);
// Whether the compiler made the item once, and does no longer.
bool change_has_vanished(const Change *change, const PtxModule *compiled);

// What pins record of a compile.
typedef struct {
    const char *flags;   // of the device compile
    const char *options; // the project's, for format 1
} PinContext;

// All but the first hold only the subjects of pins.
typedef struct {
    Changes in_force;
    Changes stale;
    Changes skipped; // made under other flags
    Changes spare;   // another pin of the same function is in force
} SortedPins;

// Fails if two pins that apply disagree.
bool pins_sort(Pins pins, const PtxModule *compiled, PinContext context, SortedPins *sorted);
