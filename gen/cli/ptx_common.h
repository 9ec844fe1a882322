// What the `cuninja ptx` commands that change files share.
#pragma once

#include "cli/selection.h"
#include "edits/pins/pinning.h"

// Selects the files that have an edit or a pin, with the compiler's PTX up to date.
bool open_touched(const Options *options, Selection *selection);
ChangeFilter filter_of(const Selection *selection);
// What the user named, for messages.
const char *subject_of(const Options *options);
void print_pin_events(const Selection *selection, PinEvents events);
