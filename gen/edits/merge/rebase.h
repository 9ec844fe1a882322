// Carrying a stale edit or pin onto the compiler's new code.
#pragma once

#include "edits/changes/fit.h"

// The functions of `compiled` that the edited one may have become, at the best level of likeness. `earlier`
// is a whole module that still had it, or NULL. The keys in `taken` are out of the question.
PtxItems rebase_targets(const Change *change, const PtxModule *compiled, const PtxModule *earlier,
                        const Map *taken);
// Whether it is a function whose base is known.
bool can_rebase(const Change *change);
// Whether `item` is the edit's base but for its name.
bool has_same_code(const Change *change, const PtxModule *compiled, const PtxItem *item);
// The edit as one of `target`. Its text may hold conflicts, and the marker of a proposal.
bool rebase(const Change *change, const PtxModule *compiled, const PtxItem *target, Change *rebased);
// The item for a diff against `model`: with the same names for the same strings, registers and labels.
const char *item_in_terms_of(const PtxModule *module, const PtxItem *item, const PtxModule *model_module,
                             const PtxItem *model);
