// A build through the nvcc wrapper may have many folders, and a `cuninja ptx` command works on one at a time.
#pragma once

#include "cli/commands.h"

// Runs it on the description's build folder, or on each of the nvcc wrapper's that the options are about.
bool run_in_chosen_folders(const CommandInfo *command, const Options *options);
