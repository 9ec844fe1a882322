// Finding the tools, and what the toolkit says of itself.
#pragma once

#include "model/toolchain/compiler_command.h"
#include "model/toolchain/env_flags.h"
#include "model/toolchain/planner.h"

typedef enum {
    PROGRAM_NVCC,
    PROGRAM_CC,
    PROGRAM_CXX,
    PROGRAM_PTXAS,
    PROGRAM_LAUNCHER,
    PROGRAM_COUNT
} Program;

extern const char *const program_keys[PROGRAM_COUNT];

typedef struct {
    const char *programs[PROGRAM_COUNT];     // absolute; cc, ptxas and the launcher may be NULL
    CompilerCommand commands[PROGRAM_COUNT]; // of cc and cxx, if the user names them
    const char *version;                     // "13.0.88"
    const char *bin_path;                    // the toolkit's program folders, with colons between
    const char *nvvm_folder;
    StrList include_folders, lib_folders, stub_folders;
    StrList unnamed_include_folders, unnamed_lib_folders; // those of them that nvcc must be told of
    const char *shared_runtime;                           // what follows -l for it; NULL for "cudart"
    StrList
        wrapper_flags[PROGRAM_COUNT]; // the includes and defines that cc and cxx add, if they are as mpicxx
    bool launcher_is_remote;
    EnvFlags env_flags;
    Planner planner;
    Plan probe;
} Toolchain;

// `chosen` holds NULL for each program that the environment decides. On failure, `culprit` is the one at
// fault.
bool toolchain_find(const char *const chosen[PROGRAM_COUNT], const char *cache_folder, Toolchain *toolchain,
                    Program *culprit);
// The program, with the arguments that came with its name.
StrList toolchain_command(const Toolchain *toolchain, Program program);
// Those of cxx that CUDA sources and device links get.
StrList toolchain_host_flags(const Toolchain *toolchain);
// The first nvcc of the environment that is neither the nvcc wrapper nor in `avoided`, or NULL.
const char *nvcc_find(StrList avoided);
// nvcc looks for its toolkit beside the name that it was called by, so a link to it is resolved.
const char *nvcc_at_home(const char *nvcc);
// In a folder of `cuninja exec`, it leads to the nvcc that bin/nvcc stands in for.
#define REAL_NVCC_LINK ".real-nvcc"
// That nvcc; `program` itself if it lies in no such folder.
const char *nvcc_behind(const char *program);
bool program_is_wrapper(const char *program);
bool nvcc_refuse_missing(void);
bool nvdisasm_refuse_missing(void);
// A program of the toolkit, or else of PATH; or NULL.
const char *toolkit_program(const char *bin_path, const char *name);

// The files and folders to watch. Folders that hold `root` are left out.
StrList toolchain_watched(const Toolchain *toolchain, const char *root);

// clangd.c. Flags with which clangd reads CUDA source. `prelude` is where the text of template_clangd_prelude
// is written. Only flags that change the meaning of the source are kept.
StrList clangd_cuda_flags(const Toolchain *toolchain, const char *prelude, const char *arch,
                          StrList nvcc_flags, StrList host_flags);
