// What the `cuninja ptx` commands that change files share.
#pragma once

#include "cli/options.h"
#include "edits/pins/pinning.h"
#include "workspace/selection.h"

void print_pin_events(const Selection *selection, PinEvents events);
