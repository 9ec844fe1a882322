// The edits and pins that builds are using. Each build says so once.
#pragma once

#include "edits/guard/editable.h"

// The record for an editable file, which exists while that has an edit or a pin.
const char *in_use_path(const Layout *layout, const char *path);
bool in_use_record(const Editable *editable, const Merged *merged);
bool in_use_forget(const Layout *layout, const char *path);
// See merged_digest.
const char *in_use_digest(const Layout *layout, const char *path);
void in_use_announce_file(const Layout *layout, const char *path);
// For the files of `targets`, or for all files if that is empty.
void in_use_announce(const Layout *layout, StrList targets);
// Whether this build has yet to speak of `topic`. It is then taken to have.
bool is_news(const Layout *layout, const char *topic);
void news_forget(const Layout *layout, const char *topic);
// Why the pin is not for this build.
const char *skipped_pin_cause(const Pin *pin);

typedef struct {
    const char *path, *source, *target;
    StrList edited;  // the titles of its hand edits
    StrList kernels; // the keys of the changed kernels that other files can have copies of
    const char *arch;
} FileInUse;

typedef VEC(FileInUse) FilesInUse;

FilesInUse in_use_files(const Layout *layout);
