// The dependences among a function's statements, through registers, memory and control flow, and forward
// slices along them. They may hold more than can happen, but never less.
#pragma once

#include "formats/ptx/effects.h"

typedef struct {
    const Listing *listing;
    Effects *effects; // by index, as are the next two
    size_t *earliest; // the first statement that can run after it
    size_t *barriers; // how many come before it
    VEC(const Effects *) readers, accesses;
    bool has_handshake;
} DependenceGraph;

// All that some statements can influence. Each member has a cause: the statement that it was reached from.
typedef struct {
    const DependenceGraph *graph;
    VEC(const Statement *) members;
    const Statement **causes, **symbol_causes; // by index; NULL outside of the slice
    // Whether the statements from here on run at all may depend on the slice.
    size_t controls_from;
    // A store to global memory from here on is a result, and is not followed into other parameters' arrays.
    size_t results_from;
    size_t followed;
} Slice;

const DependenceGraph *dependence_graph(const Listing *listing);
bool is_in_loop(const DependenceGraph *graph, size_t index);
// Whether `later` may see, or overwrite, what `writer` has left in memory.
bool may_follow_in_memory(const DependenceGraph *graph, const Effects *writer, const Effects *later);

Slice slice_empty(const DependenceGraph *graph);
// Each of these adds all that depends on it too.
void slice_add(Slice *slice, const Statement *statement, const Statement *cause);
void slice_add_symbol(Slice *slice, const PtxSymbol *symbol, const Statement *cause);
// For a new branch, or a new write to memory, before the statement at `index`.
void slice_add_branch_at(Slice *slice, size_t index, const Statement *cause);
void slice_add_write_at(Slice *slice, size_t index, const Statement *cause);
