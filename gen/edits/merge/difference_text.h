// Saying what the compiler changed, for the marker of a proposal.
#pragma once

#include "edits/merge/interference.h"

// One line, with the registers' names in the result. Call it once renaming.h has chosen those.
const char *difference_text(const Differences *differences, Causes causes);
