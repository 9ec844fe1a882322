// From settings to what the compilers are told: the same for a target's source and for a feature check.
#pragma once

#include "model/project/model.h"
#include "model/toolchain/recipe_types.h"
#include "model/toolchain/toolchain.h"

// PROGRAM_CXX or PROGRAM_CC, for a language that nvcc does not compile.
Program host_compiler_for(Language language);
// All but the source and the output.
StrList host_compile_command(const Toolchain *toolchain, const Settings *settings, Language language,
                             bool needs_pic);
// Defines and header folders, with the toolkit's.
StrList preprocessor_flags(const Toolchain *toolchain, const Settings *settings);
// The program and the flags that start each link.
StrList host_link_command(const Toolchain *toolchain);
// The -l flags that end it.
StrList runtime_libraries(const Toolchain *toolchain, Cudart cudart);
// All that the settings ask of nvcc, but for architectures and relocatable code.
void request_add_settings(Request *request, const Toolchain *toolchain, const Settings *settings);

// Orders standards: 17 for "c++17" or "gnu++17", and 0 for "c++98".
unsigned standard_rank(const char *name);
