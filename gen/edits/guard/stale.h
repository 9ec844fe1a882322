// Why a change is stale, and what can be done about it.
#pragma once

#include "edits/guard/editable.h"

const char *stale_cause(const Merged *merged, const Change *change);
// Fails, with the commands for the first few stale changes.
bool refuse_stale(const Editable *editable, const Merged *merged);
// Fails if `chosen` holds several pins of one function, since `verb` can carry only one of them on.
bool check_one_pin_each(const Editable *editable, const Merged *merged, Changes chosen, const char *verb);
bool refuse_conflict(const Editable *editable, const Merged *merged);
// The change with its base, which a pin of format 1 lacks, if the build folder still knows it.
Change with_known_base(const Editable *editable, const Merged *merged, const Change *change);
// What `ptx merge` could carry it onto.
PtxItems stale_targets(const Merged *merged, const Change *change);
