// From a description to the rules in a build folder. Nothing there changes unless all of it succeeds.
#pragma once

#include "model/unit/unit.h"
#include "run/folder/build_folder.h"

typedef struct {
    const char *description; // NULL for the remembered one, or else the default
    const char *build;
    StrList defines, undefines;
    const char *backend;           // or NULL
    const InstallOptions *install; // NULL for the remembered ones
} GenRequest;

typedef enum {
    GEN_EXPLICIT,   // takes the environment anew, and runs every var's command
    GEN_IF_NEEDED,  // before a build
    GEN_FROM_RULES, // at the start of each run of Ninja or Make; audits too
} GenMode;

// Leaves the process in the project's root.
bool generate(const GenRequest *request, GenMode mode, BuildFolder *folder);

// The units of a folder whose rules are current, each with its calls of cicc. Call it in the project's root.
bool generate_units(const BuildFolder *folder, Units *units);

typedef enum {
    RULES_OUTDATED,
    RULES_CURRENT,
    RULES_SETTLED, // and the default targets need no step
} RulesState;

// What a Makefile runs before it reads the rules.
bool audit_for_make(const char *build, RulesState *state);
