#include "edits/merge/dependence.h"

#include "base/arena.h"
#include "formats/ptx/statements.h"

#include <sys/param.h>

static size_t first_target(const Statement *statement)
{
    size_t first = opcode_among(statement->opcode, "brx") ? 0 : SIZE_MAX;
    EACH (mention, statement->mentions)
        if (mention->symbol->kind == SYMBOL_LABEL && !mention->is_write && mention->symbol->definition)
            first = MIN(first, mention->symbol->definition->index);
    return first;
}

// A statement is taken to lead to all below it, and so to all that those can jump back to.
static size_t *find_earliest(const Listing *listing)
{
    size_t *earliest = arena_alloc(listing->statements.count * sizeof *earliest);
    size_t target = SIZE_MAX;
    for (size_t i = listing->statements.count; i--;) {
        target = MIN(target, first_target(&listing->statements.items[i]));
        earliest[i] = MIN(target, i + 1);
    }
    for (size_t i = 0; i < listing->statements.count; i++)
        if (earliest[i] < i)
            earliest[i] = MIN(earliest[i], earliest[earliest[i]]);
    return earliest;
}

const DependenceGraph *dependence_graph(const Listing *listing)
{
    const size_t count = listing->statements.count;
    DependenceGraph *graph = NEW(DependenceGraph);
    *graph = (DependenceGraph){.listing = listing,
                               .effects = arena_alloc(count * sizeof(Effects)),
                               .earliest = find_earliest(listing),
                               .barriers = arena_alloc(count * sizeof(size_t))};
    size_t barriers = 0;
    EACH (statement, listing->statements) {
        Effects *effects = &graph->effects[statement->index];
        *effects = effects_of(statement);
        graph->barriers[statement->index] = barriers;
        barriers += effects->is_barrier;
        graph->has_handshake |= effects->is_handshake;
        if (effects->reads)
            PUSH(&graph->readers, effects);
        if (effects->reads || (effects->writes && !effects->is_barrier))
            PUSH(&graph->accesses, effects);
    }
    return graph;
}

bool is_in_loop(const DependenceGraph *graph, size_t index)
{
    return graph->earliest[index] <= index;
}

// Other bytes of the same object, with nothing between that would bring in another thread's stores.
static bool are_neighbours(const DependenceGraph *graph, const Effects *a, const Effects *b)
{
    const size_t first = a->statement->index;
    const size_t second = b->statement->index;
    if (!a->base || a->base != b->base || a->base->writes > 1 || is_in_loop(graph, first))
        return false;
    if (graph->has_handshake || graph->barriers[first] != graph->barriers[second])
        return false;
    return a->offset + (int64_t)a->size <= b->offset || b->offset + (int64_t)b->size <= a->offset;
}

bool may_follow_in_memory(const DependenceGraph *graph, const Effects *writer, const Effects *later)
{
    const bool may_be_concurrent =
        graph->has_handshake && writer->statement->opener != later->statement->opener;
    if (later->statement->index < graph->earliest[writer->statement->index] && !may_be_concurrent)
        return false;
    if (!writer->size || !later->size)
        return true;
    if (writer->space != later->space && writer->space != SPACE_GENERIC && later->space != SPACE_GENERIC)
        return false;
    return !are_neighbours(graph, writer, later);
}

Slice slice_empty(const DependenceGraph *graph)
{
    const Listing *listing = graph->listing;
    return (Slice){.graph = graph,
                   .causes = arena_alloc(listing->statements.count * sizeof(Statement *)),
                   .symbol_causes = arena_alloc(listing->symbols.count * sizeof(Statement *)),
                   .controls_from = listing->statements.count,
                   .results_from = SIZE_MAX};
}

static void reach(Slice *slice, const Statement *statement, const Statement *cause)
{
    if (slice->causes[statement->index])
        return;
    slice->causes[statement->index] = cause;
    PUSH(&slice->members, statement);
}

// Its other writers too: some read it as well, and each decides which value a reader gets.
static void reach_symbol(Slice *slice, const PtxSymbol *symbol, const Statement *cause)
{
    if (symbol->kind == SYMBOL_LABEL || slice->symbol_causes[symbol->index])
        return;
    slice->symbol_causes[symbol->index] = cause;
    EACH (mention, symbol->mentions)
        reach(slice, (*mention)->statement, cause);
}

static void reach_all_from(Slice *slice, size_t index, const Statement *cause)
{
    for (size_t i = index; i < slice->controls_from; i++)
        reach(slice, &slice->graph->listing->statements.items[i], cause);
    slice->controls_from = MIN(slice->controls_from, index);
}

static uint64_t array_of(const Effects *access)
{
    return access->space == SPACE_GLOBAL && access->base ? access->base->origin : 0;
}

static void reach_readers(Slice *slice, const Effects *writer, const Statement *cause)
{
    const DependenceGraph *graph = slice->graph;
    const bool is_result =
        array_of(writer) && graph->earliest[writer->statement->index] >= slice->results_from;
    EACH (item, graph->readers) {
        const Effects *reader = *item;
        const bool is_elsewhere = is_result && array_of(reader) && array_of(reader) != array_of(writer);
        if (!slice->causes[reader->statement->index] && !is_elsewhere &&
            may_follow_in_memory(graph, writer, reader))
            reach(slice, reader->statement, cause);
    }
}

static void follow(Slice *slice)
{
    while (slice->followed < slice->members.count) {
        const Statement *statement = slice->members.items[slice->followed++];
        const Statement *cause = slice->causes[statement->index];
        const Effects *effects = &slice->graph->effects[statement->index];
        EACH (mention, statement->mentions)
            if (mention->is_write)
                reach_symbol(slice, mention->symbol, cause);
        if (effects->writes)
            reach_readers(slice, effects, cause);
        if (effects->branches)
            reach_all_from(slice, slice->graph->earliest[statement->index], cause);
    }
}

void slice_add(Slice *slice, const Statement *statement, const Statement *cause)
{
    reach(slice, statement, cause);
    follow(slice);
}

void slice_add_symbol(Slice *slice, const PtxSymbol *symbol, const Statement *cause)
{
    reach_symbol(slice, symbol, cause);
    follow(slice);
}

void slice_add_branch_at(Slice *slice, size_t index, const Statement *cause)
{
    reach_all_from(slice, MIN(index, slice->graph->earliest[index]), cause);
    follow(slice);
}

void slice_add_write_at(Slice *slice, size_t index, const Statement *cause)
{
    const DependenceGraph *graph = slice->graph;
    const size_t first = graph->has_handshake ? 0 : MIN(index, graph->earliest[index]);
    EACH (reader, graph->readers)
        if ((*reader)->statement->index >= first)
            reach(slice, (*reader)->statement, cause);
    follow(slice);
}
