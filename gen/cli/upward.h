// What a command means when it is given in a sub-folder of its project.
#pragma once

#include "cli/commands.h"

// Sets `found_file` and `found_build` where they lie above the working folder, which stays as it is.
void upward_search(const CommandInfo *command, Options *options);
