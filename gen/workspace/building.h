// What the commands that build, and then use what they have built, share.
#pragma once

#include "model/unit/products.h"
#include "run/folder/backend.h"
#include "run/folder/generate.h"

// Brings the rules up to date, and leaves the process in the project's root.
bool building_prepare(GenRequest request, BuildFolder *folder);
// Runs the back end, and names the edits in use and the orphans.
bool building_run(const BuildFolder *folder, BackendRun run);
// Both, for targets as a user types them: names, patterns, and files from the working folder.
bool building_by_name(GenRequest request, BackendRun run);

typedef enum { WANT_PROGRAM, WANT_TEST } Wanted;

// The targets of that kind that these names and patterns choose, in the description's order; with no name,
// all. Fails for a name that chooses none.
bool building_choose(const Layout *layout, Wanted wanted, StrList names, BuiltTargets *chosen);
// The targets to build before any of these runs.
StrList building_needs(BuiltTargets targets);
