// The short diff with which a pin begins.
#pragma once

#include "edits/changes/pin.h"

// As PinNotes has it. The pin must have its base.
StrList pin_summary(const Pin *pin);
// Whether its PTX has been edited since its diff or its gain was written.
bool pin_notes_are_outdated(const Pin *pin);
