// `cuninja time --against compiler`.
#pragma once

#include "cli/options.h"
#include "inspect/timing/experiment.h"

// Times `command` on the edited code and on the compiler's own in turns, and prints a verdict for each
// kernel. `built` are the targets of the command, if it is one.
bool time_against(const Options *options, const Experiment *experiment, StrList built);
// A warning or a note.
void tell_of_output(Side side, OutputComparison output);
