// What nvcc --dryrun prints: its variables, and its steps in its order. A line that is not understood is
// never guessed at; it makes the plan `unknown`.
#pragma once

#include "base/list.h"
#include "base/map.h"

typedef enum {
    TOOL_PREPROCESSOR,
    TOOL_CUDAFE,
    TOOL_CICC,
    TOOL_PTXAS,
    TOOL_FATBINARY,
    TOOL_NVLINK,
    TOOL_HOST_COMPILER,
} PlanTool;

typedef struct {
    PlanTool tool;
    StrList argv;
} PlanStep;

typedef struct {
    VEC(PlanStep) steps;
    Map variables;
    StrList variable_names;
    const char *unknown; // names the first step that cuninja does not know, or NULL
    StrList remarks;     // what nvcc printed besides the plan

    // Set by the planner, which also makes each step's program an absolute path.
    StrList environment;     // NAME=VALUE, or NAME+=FOLDERS to put before a search path
    const char *fingerprint; // changes when one of the programs is replaced
    const char *assembler, *linker, *archiver;
    bool linker_lists_inputs; // it takes --dependency-file
} Plan;

Plan plan_parse(const char *dry_run);
// The value of `option` in "-o x" or "-arch=x", or NULL.
const char *argv_value(StrList argv, const char *option);
// The words of a variable such as INCLUDES.
StrList plan_words(const Plan *plan, const char *variable);
// The first step that runs the host compiler, or NULL.
const PlanStep *plan_host_step(const Plan *plan);
