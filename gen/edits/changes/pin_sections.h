// What the formats of a pin share: each part starts with a line "// cuninja-KIND VALUE".
#pragma once

#include "edits/changes/pin.h"

#define PIN_MARK "// cuninja-"

typedef struct {
    const char *kind, *value, *body;
    Place place;
} PinSection;

typedef VEC(PinSection) PinSections;

// Adds the place and the fix to the recorded error.
bool pin_refuse(Place place);
// Reads a section "change" or "remove".
bool pin_read_change(const PinSection *section, const char *key, Change *change);
// For any other section, under which only comments may stand.
bool pin_read_heading(const PinSection *section, const char *known_kinds, Pin *pin);
