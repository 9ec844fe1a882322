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
// While this file exists, it is the usable one: see run/draft/drafts.h.
const char *guard_draft_path(const char *path);

// ptx_output.c. For a "ptx" target. Gives `output` this content, or fails if that would overwrite an edit.
// `recorded` is the hash of what the last build wrote there, should the step's record have it.
bool ptx_output_write(const Layout *layout, const char *output, const char *editable, Bytes content,
                      const char *recorded);
