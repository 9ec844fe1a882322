// The edits and pins that builds are using: each build says so once, and each link checks that they count.
#pragma once

#include "edits/editable.h"

// The same for all steps of one build.
#define BUILD_ID_VARIABLE "CUNINJA_BUILD_ID"
const char *build_id(void);
// Makes this process, and all that it runs, one build.
void build_id_start(void);

bool in_use_record(const Editable *editable, const Merged *merged);
void in_use_forget(const Layout *layout, const char *path);
bool in_use_announce_file(const Layout *layout, const char *path);
// For the files of `targets`, or for all files if that is empty.
bool in_use_announce(const Layout *layout, StrList targets);
// Fails if, among `targets`, another file has its own copy of an edited kernel and the link may pick that.
bool in_use_check_copies(const Layout *layout, StrList targets);
