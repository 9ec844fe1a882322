// `ptx merge`: carrying the stale edits and pins of one editable file onto the compiler's new code.
#pragma once

#include "edits/pins/orphans.h"
#include "formats/ptx/kernel_name.h"

// A file that holds the changes, in place of the editable file's own.
typedef struct {
    const char *path;     // NULL for none
    const Orphan *orphan; // if that is one
} MergeOrigin;

typedef struct {
    MergeOrigin origin;
    Changes all;          // from merge_candidates
    Changes chosen;       // those of them to merge
    const char *new_name; // of the function to merge onto, or NULL
    // The name by which they were chosen, or NULL. If it chose none, and fits one function here as well as
    // `match`, it is the new name of the function that has lost its own.
    const char *kernel;
    NameMatch match;
} MergeRequest;

typedef enum { MERGE_CLEAN, MERGE_PROPOSAL, MERGE_CONFLICT, MERGE_REFUSED } MergeOutcome;

typedef struct {
    MergeOutcome outcome;
    const char *title;
    const char *new_title;     // NULL unless it went onto a function of another name
    const char *reason;        // for a proposal or a refusal
    const char *reset_command; // for a proposal or a conflict
} MergeResult;

typedef VEC(MergeResult) MergeResults;

// What the origin holds; or else what is stale, and what an earlier merge has left unfinished.
bool merge_candidates(const Editable *editable, const Merged *merged, MergeOrigin origin, Changes *all);
// Writes all but the refused ones into the file, as hand edits.
bool edits_merge(Editable *editable, const Merged *merged, const MergeRequest *request,
                 MergeResults *results);
