// Running one edge of the graph.
#pragma once

#include "run/step/run.h"

// Reads the arguments that a rule gives `cuninja step`.
bool step_read(StrList arguments, Step *step);
// The working folder must be the project's root.
bool step_run(Run *run);
