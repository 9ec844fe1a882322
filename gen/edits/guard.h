// Stands between the compiler's PTX and the editable file: an edit is carried, or the build stops.
#pragma once

#include "edits/editable.h"

typedef struct {
    bool has_pin;     // look for one
    bool is_leftover; // see editable_open
} GuardOptions;

// Brings the editable file up to date, and gives the file that tools should read in its place.
bool guard(const Layout *layout, const char *path, GuardOptions options, const char **usable);
// The same for a file that is open and described.
bool guard_open_file(Editable *editable, bool accept_stale);
