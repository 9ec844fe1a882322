// The files that gen writes.
#pragma once

#include "folder/build_folder.h"
#include "resolve/resolved.h"

// Fails if a file that gen is about to write is someone else's.
bool rules_check_ours(const BuildFolder *folder);
// The files whose change calls for another gen: `paths` without repeats, and without folders that builds
// change.
StrList rules_inputs(const Layout *layout, StrList paths);
// How many memory-hungry steps this process has room for at once.
size_t rules_heavy_jobs(void);
// With `mark_fresh`, rules that come out the same still get a new time, so that the back end takes them as
// current. `written` gets the paths of all files.
bool rules_write(const BuildFolder *folder, const Resolved *resolved, bool mark_fresh, StrList *written);
// For a step, whose rules were written for the project at `home`; that is NULL in an earlier release's. Has
// the next build write them anew if need be, and fails if the step's `arguments` lead into another checkout.
bool rules_check_home(const Layout *layout, const char *home, StrList arguments);
