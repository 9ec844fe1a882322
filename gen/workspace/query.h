// Which project a command is about, and which of its files and functions. NULL stands for "not given".
#pragma once

#include "run/folder/generate.h"

#define DEFAULT_DESCRIPTION "cuninja.json"
#define DEFAULT_BUILD "build"

typedef struct {
    const char *file, *build;
    const char *found_file, *found_build; // what stands for them in a sub-folder
    const char *wrapper; // the folder of the nvcc wrapper's that has been chosen; NULL for a description's
    const char *source, *target, *arch, *variant, *kernel;
    bool changes_files; // the command does, so it must be told which
    bool is_quiet;      // the folder is only being looked at
} Query;

// Both are given from the folder in which the command was given.
const char *query_description(const Query *query);
const char *query_build(const Query *query);
// One that changes no setting.
GenRequest query_gen_request(const Query *query);
// Whether "compute_90" or "sm_90" is what --arch asks for.
bool arch_is_wanted(const Query *query, const char *arch);
// What the user named, for messages.
const char *query_subject(const Query *query);

// upward.c. Sets `found_file` and `found_build` where they lie above the working folder, which stays as it
// is. With `takes_wrapper`, a nearer folder of the nvcc wrapper's comes first.
void upward_search(Query *query, bool takes_wrapper);
