// Asking the real cmake for packages, and for the flags of their imported targets.
#pragma once

#include "model/probe/probe.h"
#include "model/toolchain/toolchain.h"

typedef struct CmakeSearch {
    const char *name;
    const char *version; // or NULL
    StrList components;
    StrList variables; // names and values in turn, which are set for this search
} CmakeSearch;

typedef struct {
    VEC(CmakeSearch) searches;
    StrList environment; // the NAME=VALUE settings, of those that cmake_environment names, that cmake gets
    const Toolchain *toolchain;
    const char *only; // the one target whose flags are wanted; NULL for all
    bool is_forced;   // an earlier answer does not count
} CmakeQuery;

// What a user of one imported target is compiled and linked with. A define or a header folder is one word.
typedef struct {
    StrList c, cxx, cuda, link;
    bool has_c, has_cuda; // whether cmake was asked about that language
} CmakeUsage;

typedef struct {
    StrList found;   // packages
    StrList targets; // all imported libraries, without their aliases
    StrList implicit_folders;
    const char *default_standard;
    const char *log;
    const cJSON *json;
} CmakeAnswer;

// The variables of this process that tell cmake where packages are, such as Boost_ROOT, as NAME=VALUE.
StrList cmake_environment(void);
bool cmake_ask(const CmakeQuery *query, Probe probe, CmakeAnswer *answer);
// What cmake has said about a package that it did not find.
StrList cmake_reasons(const CmakeAnswer *answer, const char *package);
// The imported targets that there were once this package was found.
StrList cmake_targets_after(const CmakeAnswer *answer, const char *package);
// False if the answer has no flags for this target. One broken target spoils those of all, and an alias has
// none unless it is asked for.
bool cmake_usage(const CmakeAnswer *answer, const char *target, CmakeUsage *usage);
