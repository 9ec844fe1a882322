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

// pin_notes.c
#define PIN_NOTE_KINDS "why tolerance gain diff"
void pin_notes_write(Buffer *text, const PinNotes *notes);
// Does nothing for a section of another kind.
bool pin_notes_read(PinSection *section, PinNotes *notes);
