// The changes of the edit that cannot be written into the new base at all.
#pragma once

#include "edits/merge/placing.h"

// Sets `conflict` and `is_agreed` in the rows that the edit changed.
void conflicts_find(const Listing *edit, const Listing *new_base, MergeRows *rows);
