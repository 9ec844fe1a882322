// One row for each edit and pin, and whether they pass the check for CI.
#pragma once

#include "base/json.h"
#include "edits/guard/reach.h"
#include "edits/pins/change_filter.h"
#include "edits/pins/orphans.h"

typedef enum {
    FAULT_UNPINNED,
    FAULT_STALE,
    FAULT_ORPHANED,
    FAULT_IGNORED,
    FAULT_UNUSED,
    FAULT_UNBUILT,
    FAULT_REMOVED,
    FAULT_COUNT
} StatusFault;

typedef struct {
    const char *state, *subject, *remark;
    StrList fixes;
    // The parts of the subject. Each may be NULL.
    const char *source, *target, *variant, *arch;
    const Change *change;
    const char *path; // of the pin, or of the editable file
} StatusRow;

typedef struct {
    const char *kernel; // with its source
    const char *fix;
} SkippedKernel;

typedef struct {
    // From the caller. All else starts zeroed.
    const Layout *layout;
    Units units;
    const char *start; // the folder from which paths are shown
    ChangeFilter filter;

    VEC(StatusRow) rows;

    size_t faults[FAULT_COUNT];
    StrList fixes; // for the first fault of each kind
    StrList pin_paths;
    Map in_use; // kernels, with their sources
    VEC(SkippedKernel) skipped;
    Reach *reach; // NULL until it is needed
    Map linked;   // by target, the names of the functions that its device link has kept
} Status;

bool status_add_file(Status *status, const Editable *editable);
void status_add_orphans(Status *status, OrphanSearch found);
// After all the others.
void status_add_ignored_pins(Status *status);
// Fails, and names the fixes, unless all is pinned and each pin is in use.
bool status_check(Status *status);
// status_json.c. Appends an object for each row.
void status_add_json(const Status *status, cJSON *list);
