// The files that gen writes.
#pragma once

#include "rules/resolve/resolved.h"
#include "run/folder/build_folder.h"

// Fails if a file that gen is about to write is someone else's.
bool rules_check_ours(const BuildFolder *folder);
// The files whose change calls for another gen: `paths` without repeats, and without folders that builds
// change.
StrList rules_inputs(const Layout *layout, StrList paths);
// With `restarts`, and always for Make, rules that come out the same still get a new date, so that the back
// end reads them again. `written` gets the paths of all files.
bool rules_write(const BuildFolder *folder, const Resolved *resolved, bool restarts, StrList *written);
// For a step, with the version that its rules name, or NULL. Those of another release may go by dates alone,
// so this has the next build write them anew.
bool rules_check_version(const Layout *layout, const char *version);
