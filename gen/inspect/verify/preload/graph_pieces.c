// A kernel in a graph starts from memory that exists only in the middle of the graph's run. So the nodes are
// put in order, and run as several graphs, which end before and after each launch that is to be saved.
#include "inspect/verify/preload/injection.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CuGraphExec exec;
    SeenLaunch launch; // if that is all it holds; else it has no kernel
} Piece;

typedef struct {
    Piece *items;
    size_t count;
    size_t claimed;
    CuResult error;
} Pieces;

typedef struct {
    size_t from, to;
} NodeEdge;

CuGraphNode *graph_nodes(CuGraph graph, size_t *count)
{
    if (driver.cuGraphGetNodes(graph, NULL, count))
        *count = 0;
    CuGraphNode *nodes = allocate(*count, sizeof(CuGraphNode));
    if (*count && driver.cuGraphGetNodes(graph, nodes, count))
        *count = 0;
    return nodes;
}

static bool has_type(CuGraphNode node, int wanted)
{
    int type = 0;
    return !driver.cuGraphNodeGetType(node, &type) && type == wanted;
}

CuGraph node_child(CuGraphNode node)
{
    CuGraph child = NULL;
    return has_type(node, CU_NODE_GRAPH) && !driver.cuGraphChildGraphNodeGetGraph(node, &child) ? child
                                                                                                : NULL;
}

bool node_launch(CuGraphNode node, SeenLaunch *launch)
{
    CuKernelNode kernel = {0};
    CuLaunchValue value = {0};
    const char *symbol = NULL;
    if (!has_type(node, CU_NODE_KERNEL) || driver.cuGraphKernelNodeGetParams(node, &kernel))
        return false;
    CuFunction function = function_of(kernel.function ? kernel.function : kernel.kernel);
    if (!function || driver.cuFuncGetName(&symbol, function))
        return false;
    *launch = (SeenLaunch){plan_find(symbol), 0,           function, {.shared = kernel.shared},
                           kernel.parameters, kernel.extra};
    memcpy(launch->shape.grid, kernel.grid, sizeof kernel.grid);
    memcpy(launch->shape.block, kernel.block, sizeof kernel.block);
    if (!driver.cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_CLUSTER, &value))
        memcpy(launch->shape.cluster, value.numbers, sizeof launch->shape.cluster);
    if (!driver.cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_COOPERATIVE, &value))
        launch->shape.is_cooperative = value.numbers[0] != 0;
    return launch->kernel;
}

typedef struct {
    CuGraphNode node;
    size_t position;
} NodePosition;

static int by_node(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(CuGraphNode));
}

static size_t position_of(const NodePosition *sorted, size_t count, CuGraphNode node)
{
    const NodePosition *found = bsearch(&(NodePosition){node, 0}, sorted, count, sizeof *sorted, by_node);
    return found ? found->position : 0;
}

static CuResult read_edges(CuGraph graph, const CuGraphNode *nodes, size_t count, NodeEdge *edges,
                           size_t edge_count)
{
    CuGraphNode *ends = allocate(2 * edge_count, sizeof(CuGraphNode));
    uint64_t *kinds = allocate(edge_count, sizeof *kinds);
    NodePosition *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (NodePosition){nodes[i], i};
    qsort(sorted, count, sizeof *sorted, by_node);
    const CuResult result =
        driver.cuGraphGetEdges(graph, ends, ends + edge_count, kinds, &(size_t){edge_count});
    for (size_t i = 0; i < edge_count; i++)
        edges[i] =
            (NodeEdge){position_of(sorted, count, ends[i]), position_of(sorted, count, ends[edge_count + i])};
    free(ends);
    free(kinds);
    free(sorted);
    return result;
}

// Kahn's algorithm. Each node's edges are a list through `next`, numbered from 1.
static void put_in_order(CuGraphNode *nodes, size_t count, const NodeEdge *edges, size_t edge_count)
{
    size_t *waits_for = allocate(count, sizeof(size_t));
    size_t *first = allocate(count, sizeof(size_t));
    size_t *next = allocate(edge_count, sizeof(size_t));
    size_t *order = allocate(count, sizeof(size_t));
    CuGraphNode *given = memcpy(allocate(count, sizeof(CuGraphNode)), nodes, count * sizeof(CuGraphNode));
    for (size_t i = edge_count; i; i--) {
        waits_for[edges[i - 1].to]++;
        next[i] = first[edges[i - 1].from];
        first[edges[i - 1].from] = i;
    }
    size_t ready = 0;
    for (size_t i = 0; i < count; i++)
        if (!waits_for[i])
            order[ready++] = i;
    for (size_t done = 0; done < ready; done++) {
        nodes[done] = given[order[done]];
        for (size_t edge = first[order[done]]; edge; edge = next[edge])
            if (!--waits_for[edges[edge - 1].to])
                order[ready++] = edges[edge - 1].to;
    }
    free(waits_for);
    free(first);
    free(next);
    free(order);
    free(given);
}

static CuResult sort_nodes(CuGraph graph, CuGraphNode *nodes, size_t count)
{
    size_t edge_count = 0;
    CuResult result = driver.cuGraphGetEdges(graph, NULL, NULL, NULL, &edge_count);
    if (result || !edge_count)
        return result;
    NodeEdge *edges = allocate(edge_count, sizeof *edges);
    result = read_edges(graph, nodes, count, edges, edge_count);
    if (!result)
        put_in_order(nodes, count, edges, edge_count);
    free(edges);
    return result;
}

// The nodes from `begin` to `end`. They are in order, so no path between two of them leaves that range.
typedef struct {
    CuGraph graph;
    const CuGraphNode *nodes;
    size_t count, begin, end;
} NodeSlice;

static CuResult instantiate(NodeSlice slice, CuGraphExec *exec)
{
    CuGraph copy = NULL;
    CuResult result = driver.cuGraphClone(&copy, slice.graph);
    for (size_t i = 0; !result && i < slice.count; i++) {
        CuGraphNode node = NULL;
        if (i >= slice.begin && i < slice.end)
            continue;
        result = driver.cuGraphNodeFindInClone(&node, slice.nodes[i], copy);
        if (!result)
            result = driver.cuGraphDestroyNode(node);
    }
    if (!result)
        result = driver.cuGraphInstantiateWithFlags(exec, copy, 0);
    if (copy)
        driver.cuGraphDestroy(copy);
    return result;
}

static void add_piece(Pieces *pieces, NodeSlice slice, SeenLaunch launch)
{
    Piece piece = {.launch = launch};
    if (slice.begin == slice.end)
        return;
    if (!pieces->error)
        pieces->error = instantiate(slice, &piece.exec);
    APPEND(pieces->items, pieces->count, piece);
}

static void cut(Pieces *pieces, CuGraph graph, bool is_child)
{
    NodeSlice slice = {.graph = graph};
    CuGraphNode *nodes = graph_nodes(graph, &slice.count);
    slice.nodes = nodes;
    if (!pieces->error)
        pieces->error = sort_nodes(graph, nodes, slice.count);
    for (; slice.end < slice.count; slice.end++) {
        CuGraph child = node_child(nodes[slice.end]);
        SeenLaunch launch;
        if (!child && !(node_launch(nodes[slice.end], &launch) && plan_claim(&launch)))
            continue;
        add_piece(pieces, slice, (SeenLaunch){0});
        slice.begin = slice.end + 1;
        if (child) {
            cut(pieces, child, true);
            continue;
        }
        pieces->claimed++;
        add_piece(pieces, (NodeSlice){graph, nodes, slice.count, slice.end, slice.end + 1}, launch);
    }
    if (is_child || pieces->claimed)
        add_piece(pieces, slice, (SeenLaunch){0});
    free(nodes);
}

static void run_piece(const Piece *piece, CuStream stream)
{
    const PlannedKernel *kernel = piece->launch.kernel;
    if (kernel)
        launch_save(&piece->launch, stream);
    const CuResult result = driver.cuGraphLaunch(piece->exec, stream);
    if (kernel)
        wait_after(kernel, stream);
    // After a crash, the stream itself has the error.
    if (result && driver.cuStreamQuery(stream) != result)
        log_line("refused a part of a graph was not launched: %s", driver_error(&driver, result));
}

bool graph_run_in_pieces(CuGraph graph, CuStream stream)
{
    // All are made before any runs, so that after a failure the program can still launch the whole.
    Pieces pieces = {0};
    cut(&pieces, graph, false);
    const bool is_run = pieces.claimed && !pieces.error;
    for (const Piece *piece = pieces.items; piece && piece < pieces.items + pieces.count; piece++) {
        if (is_run)
            run_piece(piece, stream);
        else if (piece->launch.kernel)
            log_line("missed %s its graph cannot be run in parts: %s", piece->launch.kernel->symbol,
                     driver_error(&driver, pieces.error));
        // The driver frees it once it has run.
        if (piece->exec)
            driver.cuGraphExecDestroy(piece->exec);
    }
    free(pieces.items);
    return is_run;
}
