// A build through the stand-in may have many folders, and a `cuninja ptx` command works on one at a time.
#pragma once

#include "cli/commands.h"

// Runs it on the description's build folder, or on each of the stand-in's that the options are about.
bool run_in_chosen_folders(const CommandInfo *command, const Options *options);
