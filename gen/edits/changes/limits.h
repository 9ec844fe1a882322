// Edits that assemble, and yet may not do what their author means.
#pragma once

#include "edits/changes/compose.h"

// A warning for each edit or pin of the result that cannot take effect, or only in part.
StrList limits_of_changes(const Merged *merged, bool is_relocatable);
