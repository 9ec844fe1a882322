// Runs a graph in this process, for the stand-in.
#pragma once

#include "graph/graph.h"

// `jobs` steps may run at once, and more as Make's jobserver allows. With `distrust_times`, every step checks
// its content.
bool execute(const Graph *graph, size_t jobs, bool distrust_times);
// The headers that an edge read when it last ran.
StrList edge_dependencies(const Graph *graph, const Edge *edge);
