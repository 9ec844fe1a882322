// `ptx pin` and `ptx unpin`, one file at a time. Each adds what it has written and removed to `events`.
#pragma once

#include "edits/pins/pinning.h"

// For all files before any is pinned: two compiles of one source must not pin different code for all targets.
// Sets `has_edit` if the file has a hand edit among the chosen functions.
bool pin_check_file(const Editable *editable, PinRequest request, Map *seen, bool *has_edit);
// Sets `has_any` if the file has an edit or a pin among the chosen functions.
bool pin_file(Editable *editable, PinRequest request, bool *has_any, PinEvents *events);
// Updates the notes of the pins that it has already.
bool pin_annotate_file(const Editable *editable, PinRequest request, PinEvents *events);

typedef struct {
    PinRequest scope;
    bool is_by_function;   // otherwise whole files go, even broken ones
    const char *only_path; // the real path of the one pin that was named, or NULL
} UnpinRequest;

bool unpin_file(Editable *editable, UnpinRequest request, PinEvents *events);
bool unpin_orphan(const Layout *layout, const char *path, UnpinRequest request, PinEvents *events);
