// CXXFLAGS and its kin, by which distributions pass their flags. A build folder takes them once, and keeps
// them among its -D values as env.CXXFLAGS and so on.
#pragma once

#include "base/json.h"

#define ENV_FLAGS_PREFIX "env."
#define ENV_FLAGS_VARIABLES "CPPFLAGS CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS"

// They go before the description's flags.
typedef struct {
    StrList c, cxx;          // with CPPFLAGS
    StrList cuda, cuda_host; // CUDAFLAGS for nvcc, and CPPFLAGS for its host compiler
    StrList link;            // with the compilers' flags, since one such as -fsanitize bears on the link
} EnvFlags;

void env_flags_take(cJSON *defines);
// Says which variables are set to something else than the folder has taken.
void env_flags_note_ignored(const cJSON *defines);
// nvcc's options files go into `files_read`.
bool env_flags_read(const cJSON *defines, EnvFlags *flags, StrList *files_read);
