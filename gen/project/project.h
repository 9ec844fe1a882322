// A description with its conditions, variables and globs worked out.
#pragma once

#include "project/settings.h"

// In the order of the choices of "type".
typedef enum {
    TARGET_EXECUTABLE,
    TARGET_STATIC,
    TARGET_SHARED,
    TARGET_OBJECTS,
    TARGET_PTX,
    TARGET_CUBIN,
    TARGET_FATBIN,
    TARGET_OPTIXIR,
    TARGET_COMMAND,
} TargetType;

typedef struct {
    const char *path;
    const char *variant; // or NULL
    Language language;
    const Settings *settings; // shared between sources that have none of their own
    const cJSON *origin;
} Source;

typedef struct Target Target;
typedef VEC(Target *) Targets;
typedef VEC(const cJSON *) Blocks;

typedef struct {
    const char *symbol;
    const Target *target;
} Embedding;

struct Target {
    const char *name;
    TargetType type;
    const cJSON *origin;
    const char *file; // its match of "foreach", or NULL
    Blocks blocks;    // the parts of the description that apply to it, in order
    StrList outputs;  // empty for "objects"

    Targets deps;
    Targets all_deps; // transitively, each after its own dependencies
    VEC(Embedding) embeddings;
    bool needs_pic, device_link;

    Settings public_settings;
    Settings own_settings; // without "defaults" and the dependencies' "public"
    Settings settings;
    VEC(Source) sources;

    StrList run, inputs; // of a command, which reads no setting
    size_t index;        // among the project's targets
};

typedef struct {
    const char *name;
    Targets targets; // each after its dependencies
    Map producers;   // Target by output
    GlobIndex *command_outputs;
    size_t source_count;
} Project;

// `archs` is the value of -D archs, or NULL.
bool project_resolve(Scope *scope, const char *archs, Project *project);
bool target_is_linked(const Target *target);
// Whether its code goes into the binaries that depend on it.
bool target_is_absorbed(const Target *target);
const char *target_type_name(TargetType type);
const char *target_standard_output(const char *name, TargetType type);
