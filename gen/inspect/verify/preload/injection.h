// The library that `cuninja verify` and `capture` have the CUDA driver load into a program. It only reads: it
// saves launches with their memory, and another process runs them. One lock is held around all of it.
#pragma once

#include "inspect/replay/capture_format.h"
#include "inspect/replay/cuda_driver.h"

#include <stdbool.h>

extern Driver driver;

typedef struct {
    LaunchShape shape;
    size_t launches;
    uint64_t *variants; // hashes of the sets of arguments so far
    size_t variant_count;
} SeenShape;

typedef struct {
    const char *symbol;
    const char **variables;
    size_t variable_count;
    SeenShape *shapes;
    size_t shape_count, launches;
    bool has_too_many_shapes;
} PlannedKernel;

typedef struct {
    PlannedKernel *kernel;
    size_t number; // set by plan_claim
    CuFunction function;
    LaunchShape shape;
    void **parameters, **extra;
} SeenLaunch;

// plan.c
typedef struct {
    const char *folder, *cupti;
    size_t launches, variants, shapes, only, timeout;
    PlannedKernel *kernels;
    size_t kernel_count;
    size_t launches_seen;
    uint64_t bytes_saved;
} SavePlan;

extern SavePlan plan;

bool plan_read(void);
// NULL for a kernel that is of no interest. Needs no lock.
PlannedKernel *plan_find(const char *symbol);
// Counts the launch, and says whether to save it.
bool plan_claim(SeenLaunch *launch);
void log_line(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
// These end the process if memory runs out. The second has room for one more than `count`.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *make_room(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#define APPEND(items, count, ...)                                                                            \
    do {                                                                                                     \
        (items) = make_room(items, count, sizeof *(items));                                                  \
        (items)[count] = __VA_ARGS__;                                                                        \
        (count)++;                                                                                           \
    } while (0)

// waiting.c. Both kill the process once the plan's timeout has passed.
CuResult wait_before(const PlannedKernel *kernel, CuStream stream);
void wait_after(const PlannedKernel *kernel, CuStream stream);

// allocations.c
typedef struct {
    CuAddress start, end;
} Range;

// Call before each launch's searches.
void allocations_refresh(void);
// A quick test, which is true of every address that CUDA has handed out.
bool may_be_address(uint64_t word);
bool allocation_at(CuAddress address, Range *range);
void tensor_map_note(CuAddress address, int type);
int tensor_map_type(CuAddress address);

// save.c
void launch_save(const SeenLaunch *launch, CuStream stream);
void module_save(const char *cubin, size_t size);
// The function behind a CUfunction or a CUkernel, or NULL.
CuFunction function_of(CuFunction handle);
// Of a pointer, only the alignment counts. 0 if the arguments are not known.
uint64_t arguments_hash(const SeenLaunch *launch);

// graphs.c
typedef CuResult NodeSetter(CuGraphNode node, const void *parameters);

// For a new executable graph, and for one that is updated as a whole.
void graph_remember(CuGraphExec exec, CuGraph source);
void graph_forget(CuGraphExec exec);
// `set` is NULL for a change that cannot be followed.
void graph_change(CuGraphExec exec, CuGraphNode node, NodeSetter *set, const void *parameters);
// Returns what the program should launch: `exec`, or an empty graph if its work has been done here.
CuGraphExec graph_launch(CuGraphExec exec, CuStream stream);

// graph_pieces.c
// False for a node of another type, or of a kernel that is of no interest.
bool node_launch(CuGraphNode node, SeenLaunch *launch);
// The caller frees it.
CuGraphNode *graph_nodes(CuGraph graph, size_t *count);
// NULL for a node of another type.
CuGraph node_child(CuGraphNode node);
// If the plan wants some of its launches, runs the graph in pieces, saves those in between, and returns true.
bool graph_run_in_pieces(CuGraph graph, CuStream stream);
