// The `cuninja ptx` commands, each over all the files that a query selects.
#pragma once

#include "edits/pins/pinning.h"
#include "workspace/selection.h"

typedef enum { EVENT_DROPPED, EVENT_KEPT, EVENT_MERGED, EVENT_PINNED, EVENT_UNPINNED } PtxEventKind;

typedef struct {
    PtxEventKind kind;
    const char *what;
    const char *where; // NULL for what is dropped or kept
    const char *copy;  // of what is dropped or unpinned
} PtxEvent;

// What a command has done, even if it then failed. Paths are as the user would write them.
typedef struct {
    VEC(PtxEvent) events;
    const char *remark; // or NULL
} PtxOutcome;

bool ptx_reset(const Query *query, PtxOutcome *outcome);
bool ptx_keep(const Query *query, PtxOutcome *outcome);
// The remarks are for the new pins; if there is no new edit, for those that the query selects.
bool ptx_pin(const Query *query, PinRemarks remarks, PtxOutcome *outcome);
bool ptx_unpin(const Query *query, PtxOutcome *outcome);
// `from` and `new_name` may be NULL. Fails unless each merge is clean.
bool ptx_merge(const Query *query, const char *from, const char *new_name, PtxOutcome *outcome);
void outcome_add_pins(PtxOutcome *outcome, const Workspace *workspace, PinEvents events);

// Two versions of an item, or else a remark.
typedef struct {
    const char *remark;
    StrList labels;
    const char *old, *new;
} PtxDifference;

typedef VEC(PtxDifference) PtxDifferences;

bool ptx_diff(const Query *query, PtxDifferences *differences);
