// PTX knows a parameter only by its place. If two of one type trade places in the source, that shows only in
// how the compiler's code uses them.
#pragma once

#include "edits/merge/equivalence.h"
#include "edits/merge/placing.h"

// For an edit that brings in inputs of its own: a cause if they may mean something else now, or NULL.
const Statement *difference_in_parameter_use(const Differences *differences, const MergeRows *rows);
