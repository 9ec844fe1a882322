// Why a change is stale, and what can be done about it.
#pragma once

#include "edits/editable.h"

const char *stale_cause(const Merged *merged, const Change *change);
// Fails, with the commands for the first few stale changes.
bool refuse_stale(const Editable *editable, const Merged *merged);
bool refuse_conflict(const Editable *editable, const Merged *merged);
// The change with its base, which a pin of format 1 lacks, if the build folder still knows it.
Change with_known_base(const Editable *editable, const Merged *merged, const Change *change);
// What `ptx merge` could carry it onto.
PtxItems stale_targets(const Merged *merged, const Change *change);
