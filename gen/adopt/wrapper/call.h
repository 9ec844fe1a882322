// One call of the stand-in, its CUDA sources, and the stages that it goes through.
#pragma once

#include "adopt/wrapper/invocation.h"
#include "model/unit/unit.h"
#include "rules/fresh/reads.h"
#include "rules/graph/graph.h"

// Those of the environment that shape a compile.
#define FLAG_VARIABLES "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN " COMPILER_VARIABLES
#define CALL_VARIABLES "PATH CUNINJA_PINS " FLAG_VARIABLES

typedef struct {
    Layout layout;
    const char *nvcc;
    StrList words, options_files;
    Invocation invocation;
    const char *unknown_option; // that keeps the call from being split
    bool is_repeated;           // by a command, which has found the folder and is not the program for deps.mk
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
    int failure; // the status of the tool that failed, or 0
} Compiled;

// plan.c. False if the call is one for the real nvcc after all.
bool stand_in_plan(StandIn *call, Compiled *compiled);
// Fails if handing the call to the real nvcc would leave out an edit or a pin.
bool stand_in_check_unsplit(const StandIn *call);
bool stand_in_uses_pins(void);
// compile.c. Compiles, writes the depfiles, and, unless the call links, delivers the outputs.
bool stand_in_compile(const StandIn *call, Compiled *compiled);
// Runs only what makes the compiler's PTX.
bool stand_in_make_ptx(const StandIn *call, Compiled *compiled);
// retire.c. Before its steps run, a call makes sure of its units' files; after it has delivered, it deletes
// the large ones that it can do without.
bool stand_in_claim_units(const StandIn *call, const Compiled *compiled);
bool stand_in_retire(const StandIn *call, const Compiled *compiled);
// deps.c. Writes the part of deps.mk for each output, and the depfile that the call asks for.
bool stand_in_write_deps(const StandIn *call, const Compiled *compiled);
// The editable PTX files and the pins.
StrList stand_in_device_files(const Unit *unit);
// depfile.c. With `keep_nvccs`, what the real nvcc has just written there stays.
bool stand_in_write_depfiles(const StandIn *call, const Compiled *compiled, bool keep_nvccs);
// Whether the rest of the call compiles a C or C++ source that has the same depfile.
bool stand_in_nvcc_overwrites_depfile(const StandIn *call, const Compiled *compiled);
// link.c. Runs what is left of the call, and returns the exit status.
int stand_in_finish(const StandIn *call, const Compiled *compiled);
