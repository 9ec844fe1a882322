// An edited file beside the texts that it is judged by, all parsed.
#pragma once

#include "edits/changes/change.h"
#include "edits/guard/store.h"

typedef struct {
    const EditStore *store;
    const PtxModule *base, *written, *seen; // as in EditState; `seen` is its `text`
    const PtxModule *text, *compiled;
    Changes edits;  // from `written` to `text`
    bool is_marked; // whether they have been altered since
} Versions;

// outdated_save.c. Finds the edits that come from an editor which still held an earlier version of the file.
// What was typed there is marked as stale, made on that version, and the old code that came with it as
// outdated.
bool mark_old_copy(Versions *versions);
// redundant_edits.c. Marks each edit that the compiler has caught up with, so that it outlasts the source's
// change, and gives it its own base back when the compiler's code changes again.
bool mark_absorbed_edits(Versions *versions);
