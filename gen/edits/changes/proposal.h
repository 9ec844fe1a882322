// A proposal is a merge that could not be proven right. One line at the top of its body says so, and counts
// as a conflict marker until the user deletes it.
#pragma once

#include "base/str.h"

// `reason` is one line.
const char *with_proposal_marker(const char *function, const char *reason);
// The text as it would be if each proposal in it were accepted.
const char *without_proposal_markers(Bytes text);
// The reason in the function's marker; NULL if it has none, or has a conflict too.
const char *proposal_reason(Bytes function);
