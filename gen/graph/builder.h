// From a project and a toolchain to the graph.
#pragma once

#include "graph/pipeline.h"
#include "project/project.h"
#include "toolchain/archs.h"

// What a target's own sources came to.
typedef struct {
    StrList objects, relocatable_objects;
    StrList ptx, cubins, fatbins, listings;
    StrList host_objects;
    const Settings *relocatable_settings; // of its first relocatable source
    bool has_lto, has_device_lto;         // among its sources; in its device link
    const char *device_link;              // or NULL
} TargetFiles;

typedef struct {
    Scope *scope;
    const Project *project;
    Toolchain *toolchain;
    Graph *graph;
    const char **native; // see archs_add
    bool with_exports;

    Pipeline pipeline;
    TargetFiles *files; // by target index
    Map compiled_sources;
    Map libraries;
} Builder;

// The members before `pipeline` must be set.
bool graph_build(Builder *builder);
// `name` in the target's own folder.
const char *target_file(const Builder *builder, const Target *target, const char *name);
