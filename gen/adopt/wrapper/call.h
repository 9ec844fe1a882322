// One call of the nvcc wrapper, its CUDA sources, and the stages that it goes through.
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
} WrapperCall;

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
bool wrapper_plan(WrapperCall *call, Compiled *compiled);
// Fails if handing the call to the real nvcc would leave out an edit or a pin.
bool wrapper_check_unsplit(const WrapperCall *call);
bool wrapper_uses_pins(void);
// compile.c. Compiles, writes the depfiles, and, unless the call links, delivers the outputs.
bool wrapper_compile(const WrapperCall *call, Compiled *compiled);
// Runs only what makes the compiler's PTX.
bool wrapper_make_ptx(const WrapperCall *call, Compiled *compiled);
// evict.c. Before its steps run, a call makes sure of its units' files; after it has delivered, it deletes
// the large ones that it can do without.
bool wrapper_claim_units(const WrapperCall *call, const Compiled *compiled);
bool wrapper_evict(const WrapperCall *call, const Compiled *compiled);
// deps.c. Writes the part of deps.mk for each output, and the depfile that the call asks for.
bool wrapper_write_deps(const WrapperCall *call, const Compiled *compiled);
// names.c. The editable PTX files and the pins.
StrList wrapper_device_files(const Unit *unit);
// depfile.c. With `keep_nvccs`, what the real nvcc has just written there stays.
bool wrapper_write_depfiles(const WrapperCall *call, const Compiled *compiled, bool keep_nvccs);
// Whether the rest of the call compiles a C or C++ source that has the same depfile.
bool wrapper_nvcc_overwrites_depfile(const WrapperCall *call, const Compiled *compiled);
// link.c. Runs what is left of the call, and returns the exit status.
int wrapper_finish(const WrapperCall *call, const Compiled *compiled);

// module_seed.c. What the module id is made of. The unit's recipe, source and target must be set.
const char *module_seed(const Layout *layout, const Unit *unit);
