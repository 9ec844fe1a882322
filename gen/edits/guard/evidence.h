// Asks the toolkit what the text of the PTX cannot tell: whether a base has really changed, and what changed
// it. The answers are kept in the build folder.
#pragma once

#include "edits/guard/editable.h"

// For a file that is open and described.
PinContext pin_context(const Editable *editable);
