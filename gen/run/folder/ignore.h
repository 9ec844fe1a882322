// A build folder keeps itself out of git, with a .gitignore of its own.
#pragma once

#include "rules/graph/graph.h"

// For cuninja's own files, which a gen leaves even if it fails.
bool ignore_state(const Layout *layout);
// Hides the whole folder; or, if that held other files first, only `written` and what the graph makes. A
// .gitignore of the user's stays as it is.
bool ignore_outputs(const Graph *graph, StrList written);
