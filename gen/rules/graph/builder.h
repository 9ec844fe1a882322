// What the parts of targets.c's work share.
#pragma once

#include "rules/graph/pipeline.h"
#include "rules/resolve/resolved.h"

// What a target's own sources came to.
typedef struct {
    StrList objects, host_objects;
    StrList ptx, cubins, fatbins, listings;
    const char *device_link_steps; // see Step
} TargetFiles;

typedef struct {
    const Resolved *resolved;
    const Layout *layout;
    const Toolchain *toolchain;
    Graph *graph;
    Pipeline pipeline;
    TargetFiles *files; // by target index
    Map compiled_sources, repeated_sources;
} Builder;

// compile.c. The edges that turn a target's sources and embeddings into its objects, or its one product.
void compile_target(Builder *builder, const ResolvedTarget *resolved);
const char *clangd_prelude_path(const Layout *layout);
// link.c. The edges that archive and link its objects.
void link_target(Builder *builder, const ResolvedTarget *resolved);
