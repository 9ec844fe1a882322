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
