// The folders of a toolkit that its nvcc does not name, and what a broken toolkit lacks.
#pragma once

#include "model/toolchain/toolchain.h"

// Adds the folders of pip's wheels and of the HPC SDK. Those that nvcc names must have been read.
void toolkit_add_unnamed_folders(Toolchain *toolchain);
// Whether its shared libraries have only names such as libcublas.so.13, as in pip's wheels.
bool folder_has_only_sonames(const Toolchain *toolchain, const char *folder);
// The flags with which plain nvcc finds those folders.
StrList toolkit_unnamed_folder_flags(const Toolchain *toolchain);
// Adds the hint for a small program that nvcc could not build, from what it printed. Returns false.
bool toolkit_hint_failure(const Toolchain *toolchain, const char *output);
