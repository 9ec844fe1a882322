// Stands between the compiler's PTX and the editable file: an edit is carried, or the build stops.
#pragma once

#include "edits/guard/editable.h"

typedef struct {
    bool has_pin;     // look for some
    bool is_leftover; // see editable_open
} GuardOptions;

typedef struct {
    const char *usable; // the file that tools should read in its place
    StrList pins;       // that were read
    const char *digest; // see merged_digest
} GuardResult;

// Brings the editable file up to date.
bool guard(const Layout *layout, const char *path, GuardOptions options, GuardResult *result);
// The same for a file that is open and described.
bool guard_open_file(Editable *editable);
// The `usable` of its last pass.
const char *guard_usable_path(const char *path);
