// Folders shaped like a CUDA toolkit, whose bin/nvcc is the nvcc wrapper; all else in them links to the real
// one. They lie in the user's cache, and last, since CMake remembers a compiler's path. No shell or Make
// needs their paths quoted.
#pragma once

#include "base/str.h"

// The Make that reads this file of a folder reads deps.mk.
#define EXEC_MAKEFILE "exec.mk"

// The folder that holds them all. NULL on failure.
const char *toolkit_folders_home(void);
// The cuninja-nvcc that belongs to this program. NULL on failure.
const char *wrapper_program(void);
// Makes or refreshes the folder for the real `nvcc`. NULL on failure.
const char *toolkit_folder_for(const char *nvcc);
// The same for a folder with one program, which passes all but the nvcc wrapper's calls to `sccache`.
const char *toolkit_folder_for_sccache(const char *sccache);

// redirect.c. Makes every way to find nvcc, in this process's environment, lead to the nvcc wrapper. A
// variable that names a toolkit still means that one afterwards.
bool redirect_to_wrapper(void);
