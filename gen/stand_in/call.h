// One call of the stand-in, and its CUDA sources.
#pragma once

#include "graph/graph.h"
#include "stand_in/invocation.h"
#include "unit/unit.h"

typedef struct {
    Layout layout;
    const char *nvcc;
    StrList words;
    Invocation invocation;
} StandIn;

typedef struct {
    const char *source, *output, *target;
    Unit unit;
    const char *result;
    size_t first_edge, end_edge;
} CompiledSource;

typedef struct {
    Planner planner;
    Graph graph;
    VEC(CompiledSource) sources;
} Compiled;
