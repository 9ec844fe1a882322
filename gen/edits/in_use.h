// The edits and pins that builds are using. Each build says so once.
#pragma once

#include "edits/editable.h"

// The record for an editable file, which exists while that has an edit or a pin.
const char *in_use_path(const Layout *layout, const char *path);
bool in_use_record(const Editable *editable, const Merged *merged);
bool in_use_forget(const Layout *layout, const char *path);
bool in_use_announce_file(const Layout *layout, const char *path);
// For the files of `targets`, or for all files if that is empty.
bool in_use_announce(const Layout *layout, StrList targets);

typedef struct {
    const char *path;
    StrList kernels; // keys
} EditedFile;

typedef VEC(EditedFile) EditedFiles;

// The changed kernels of `targets` that other files can have copies of.
EditedFiles in_use_shared_kernels(const Layout *layout, StrList targets);
