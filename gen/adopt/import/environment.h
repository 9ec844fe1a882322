// The variables that a build exports to its compilers. Those that were set before it began are left to the
// environment, where cuninja reads them too.
#pragma once

#include "adopt/import/imported.h"
#include "adopt/import/trace.h"

// The call's arguments, with those that its variables stand for.
StrList call_arguments(const Call *call);
// The folders that the build has added to a search path such as CPATH.
StrList call_search_path(const Call *call, const char *variable);
// Lists as lost what the description will not hold.
void call_note_variables(Imported *imported, const Call *call);
