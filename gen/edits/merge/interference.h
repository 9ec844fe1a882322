// The proof that makes a merge clean: the compiler's change cannot bear on the edit. All that the edit reads,
// replaces or removes, and all that it can influence, must be computed as before. If it has to do with memory
// or control flow, the function's effects must be as before too.
#pragma once

#include "edits/merge/equivalence.h"
#include "edits/merge/placing.h"

typedef VEC(const Statement *) Causes;

// The statements of either base that stand in the way of the proof, each once. A statement of the edit is one
// if it uses a changed name. MergeRows in conflict are left to the user.
Causes interference_find(const Differences *differences, const Listing *edit, const MergeRows *rows);

// difference_text.c. What the compiler changed, in one line, with the registers' names in the result. Call it
// once renaming.h has chosen those.
const char *difference_text(const Differences *differences, Causes causes);

// parameter_use.c. For an edit that brings in inputs of its own: a cause if they may mean something else now,
// or NULL.
const Statement *difference_in_parameter_use(const Differences *differences, const MergeRows *rows);
