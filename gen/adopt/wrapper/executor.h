// Runs a graph in this process, for the nvcc wrapper.
#pragma once

#include "rules/graph/graph.h"

#include <stdint.h>

typedef struct {
    size_t jobs;    // that may run at once, or 0 for as many as cores are idle; Make's jobserver overrides it
    bool is_forced; // every step runs, and can only skip its compiler by its key
    int64_t ptx_date; // see Run
    int *status;      // gets that of the first tool that fails; may be NULL
} ExecuteOptions;

bool execute(const Graph *graph, ExecuteOptions options);
// Whether editable PTX or a pin has changed, and nothing that a compiler reads.
bool only_ptx_has_changed(const Graph *graph);
