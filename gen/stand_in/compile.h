// The CUDA sources of one call of the stand-in.
#pragma once

#include "graph/pipeline.h"
#include "stand_in/invocation.h"
#include "toolchain/recipe.h"

// The file that says which working folder the stand-in's folder is for.
#define STAND_IN_OWNER "owner"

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

// False if the call is one for the real nvcc after all.
bool stand_in_plan(StandIn *call, Compiled *compiled);
// Compiles, writes the depfiles, and, unless the call links, delivers the outputs.
bool stand_in_compile(const StandIn *call, Compiled *compiled);
// Fails if handing the call to the real nvcc would leave out an edit or a pin.
bool stand_in_check_unsplit(const StandIn *call);
// The name under which the stand-in keeps what goes into `output`.
const char *stand_in_target(const Layout *layout, const char *output);
