// The files that keep edits in a repository, one for each function. Their text is a stored format, which
// every later release must read.
#pragma once

#include "edits/changes/change.h"
#include "edits/changes/pin_notes.h"
#include "model/unit/unit.h"

struct Pin {
    const char *path;
    const char *toolkit;
    const char *module_id;  // that its names hold
    const char *written_id; // in format 1: that they held in its file
    Changes changes;
    const char *key;              // of the change for whose sake the others are there
    StrList flags;                // of each device compile that it was made under
    const char *target, *variant; // the only compile that it is for, or NULL
    ItemDependencies dependencies;
    const char *input; // a digest of what the compiler made the base of, or NULL
    StrList comments;  // the user's, outside its changes
    PinNotes notes;

    // See pin_format_1.h.
    bool shares_file;
    const char *options;
};

typedef VEC(const Pin *) Pins;

// Its names get `module_id`. NULL, with an error at its place, if the text is no pin.
const Pin *pin_parse(const char *path, const char *text, const char *module_id);
const char *pin_text(const Pin *pin);
// The changes that users know it by.
Changes pin_subjects(const Pin *pin);
bool pin_is_for_all_targets(const Pin *pin);
// Stands for the code that a pin was made from.
const char *pin_base_digest(const Pin *pin);
// Stands for that and for the pinned code, without comments.
const char *pin_code_digest(const Pin *pin);
// Whether its notes have a gain that was measured on this very code.
bool pin_has_gain(const Pin *pin);

// One pin for each item of `base` that `changes` alter. What only that item needs travels with
// it. The caller gives each its flags and its path.
typedef VEC(Pin) NewPins;
NewPins pins_of_changes(const PtxModule *base, Changes changes);
// Those of `changes` that are chosen, and the helpers that no other needs.
Changes with_own_helpers(const PtxModule *base, Changes changes, Changes chosen);
// Whether the pin is for all targets, or for this unit's.
bool pin_is_for(const Pin *pin, const Unit *unit);
