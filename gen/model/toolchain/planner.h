// Asks nvcc for plans, once for each toolchain and set of flags.
// A cached plan is used only if it is whole, and none of its programs has been replaced.
#pragma once

#include "model/toolchain/plan.h"

// Stand for the real names in a question, and so in its plan.
#define PLAN_FOLDER "CUNINJA_KEEP"
#define PLAN_SOURCE "CUNINJA_SOURCE"
#define PLAN_INPUTS "CUNINJA_INPUTS.o"

// nvcc adds these variables of the environment to its tools' arguments.
#define NVCC_FLAG_VARIABLES                                                                                  \
    "INCLUDES SYSTEM_INCLUDES LIBRARIES CUDAFE_FLAGS NVVM_FLAGS PTXAS_FLAGS OCG_FLAGS NVLINK_FLAGS "         \
    "NV_NVVM_VERSION"

typedef struct {
    const char *nvcc;
    const char *cache_folder;
    StrList env;                     // a command that gives nvcc the same variables from any shell
    StrList first_flags, last_flags; // around those of each question
    StrList programs;                // all that the plans so far run
    StrList wrappers;                // the host compilers among them that are such
    Map identities;                  // of those, by path; "" for other compilers
    Map helpers, recipes;
    const char *compiler_identity; // of the compiler behind a launcher, which no plan names; or NULL
    bool quiet;
    bool skips_helpers; // so its plans name no assembler, linker or archiver
} Planner;

// Takes over NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_FLAG_VARIABLES. `ccbin` may be NULL.
bool planner_init(Planner *planner, const char *nvcc, const char *ccbin, const char *cache_folder);
// See launcher_identity; "" for a compiler that is no wrapper. It is asked once.
const char *planner_identify(Planner *planner, const char *compiler) NEVER_NULL;
// The command line of a real nvcc call with `flags`.
StrList planner_command(const Planner *planner, StrList flags);
// Whether nvcc has a plan for `flags`. If it has, an error that was recorded before still is.
bool planner_accepts(const Planner *planner, StrList flags);
bool planner_ask(Planner *planner, StrList flags, Plan *plan);
