// The files that gen writes.
#pragma once

#include "folder/build_folder.h"
#include "resolve/resolved.h"

// Fails if a file that gen is about to write is someone else's.
bool rules_check_ours(const BuildFolder *folder);
// With `mark_fresh`, rules that come out the same still get a new time, so that the back end takes them as
// current.
bool rules_write(const BuildFolder *folder, const Resolved *resolved, bool mark_fresh);
// Whether all that the last gen read is as it was, whatever the time stamps say.
bool rules_are_current(const BuildFolder *folder);
