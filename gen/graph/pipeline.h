// The edges of one recipe: a CUDA compile, or a device link. The description and the stand-in both come here.
#pragma once

#include "graph/graph.h"
#include "toolchain/recipe.h"

typedef struct {
    Graph *graph;
    Planner *planner;
    const char *launcher, *ptxas; // or NULL
    const char *options;
    bool use_pins;
    Map rules;     // for each recipe, as long as no pin makes a source's differ
    Map announced; // the unknown steps that have been mentioned
} Pipeline;

typedef struct {
    const Recipe *recipe;
    const char *target, *target_type;
    const char *source, *variant; // a device link has no source
    const char *folder;
    const char *module_seed;
    const char *output; // where a product other than an object goes; or NULL
    StrList after;
    StrList link_inputs, link_needs; // of a device link
} Job;

typedef struct {
    Unit unit;
    const char *result;
    const char *host_object; // NULL if no other work should wait for it
    StrList fatbins, listings;
} JobFiles;

bool pipeline_add(Pipeline *pipeline, const Job *job, JobFiles *files);
