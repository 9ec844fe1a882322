// The edges of one unit. Descriptions and the nvcc wrapper both come here.
#pragma once

#include "model/unit/unit.h"
#include "rules/graph/graph.h"

typedef struct {
    Graph *graph;
    const char *launcher;                  // or NULL
    const char *ptxas, *ptxas_fingerprint; // NULL for the toolkit's
    Map rules;                             // by recipe, for the units that have nothing of their own
} Pipeline;

// What a unit's edges make, besides the files that it names itself.
typedef struct {
    const char *host_object; // NULL if no other work should wait for it
    StrList fatbins, listings;
} UnitOutputs;

// The compilers start only once `after` is made.
UnitOutputs pipeline_add(Pipeline *pipeline, const Unit *unit, StrList after, const char *label_ending);
