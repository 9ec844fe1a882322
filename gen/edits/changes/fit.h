// Whether an edit or a pin still applies to the compiler's PTX, and which of several pins does.
#pragma once

#include "edits/changes/pin.h"

// Whether `compiled` is still what was edited, or has itself become what the edit made of it.
bool change_fits(const Change *change, const PtxModule *compiled);
// Those of its dependencies that no longer hold.
ItemDependencies change_lost_dependencies(const Change *change, const PtxModule *compiled);
// Whether the compiler made the item once, and does no longer.
bool change_has_vanished(const Change *change, const PtxModule *compiled);

// What only the toolkit can tell.
typedef struct Evidence Evidence;
struct Evidence {
    // The digests of the inputs that the compiler is known to have made this module of, the latest last.
    StrList (*inputs_of)(Evidence *evidence, const PtxModule *module);
    // Whether two modules, around one kernel or one other function, give the same machine code.
    bool (*assemble_alike)(Evidence *evidence, const char *a, const char *b, bool is_kernel);
    // Whether it is the flags, and not the source, that keep the pin from fitting `compiled`.
    bool (*flags_explain)(Evidence *evidence, const Pin *pin, const PtxModule *compiled);
};

// What pins record of a compile, and how more can be learnt of it.
typedef struct {
    const char *flags;   // of the device compile
    const char *options; // the project's, for format 1
    Evidence *evidence;  // may be NULL
} PinContext;

// Whether it fits, or its base differs only as cicc's results for one input do, or gives the same machine
// code.
bool change_applies(const Change *change, const PtxModule *compiled, Evidence *evidence);
// `other` is the same source as `compiled`, under the pin's flags. True if the pin belongs there and not
// here.
bool pin_is_for_other_code(const Pin *pin, const PtxModule *other, const PtxModule *compiled,
                           Evidence *evidence);

// All but the first hold only the subjects of pins.
typedef struct {
    Changes in_force;
    Changes stale;
    Changes skipped; // made under other flags
    Changes spare;   // another pin of the same function is in force
} SortedPins;

// Fails if two pins that apply disagree.
bool pins_sort(Pins pins, const PtxModule *compiled, PinContext context, SortedPins *sorted);
