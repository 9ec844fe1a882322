// `cuninja time --against compiler`.
#pragma once

#include "cli/options.h"
#include "inspect/timing/experiment.h"

// Times `command` on the edited code and on the compiler's own in turns, and prints a verdict for each
// kernel.
bool time_against(const Options *options, const Experiment *experiment);
