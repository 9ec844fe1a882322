// The toolchain, for commands that work with a description or without one.
#pragma once

#include "cli/options.h"
#include "inspect/timing/recorder.h"

// As the description, the build folder's memory and -D choose it. The working folder stays as it is.
bool tools_find(const Options *options, const char *cache_folder, BuildFolder *folder, Toolchain *toolchain);
// Builds the recorder for that toolchain, if need be.
bool tools_find_recorder(const Options *options, Recorder *recorder);
