// An executable graph cannot be looked into, and programs destroy the graph that it was made of. So this
// keeps a copy of each that has a kernel of the plan, and makes the program's later changes in that too.
#include "inspect/verify/preload/injection.h"

#include <stdlib.h>

typedef struct {
    CuGraphNode original, copy;
} NodePair;

typedef struct {
    CuGraphExec exec;
    CuGraph copy;
    NodePair *nodes;
    size_t node_count;
    SeenLaunch *launches; // as it was made, with only their kernels and shapes
    size_t launch_count;
    const char *why_not; // the copy is of no use
    bool is_done;        // the plan wants no more of it as it is
} GraphCopy;

static GraphCopy *graphs;
static size_t graph_count;

static GraphCopy *graph_of(CuGraphExec exec)
{
    for (size_t i = 0; i < graph_count; i++)
        if (graphs[i].exec == exec)
            return &graphs[i];
    return NULL;
}

static void add_launches(GraphCopy *graph, CuGraph source)
{
    size_t count = 0;
    CuGraphNode *nodes = graph_nodes(source, &count);
    for (size_t i = 0; i < count; i++) {
        CuGraph child = node_child(nodes[i]);
        SeenLaunch launch;
        if (child)
            add_launches(graph, child);
        else if (node_launch(nodes[i], &launch))
            APPEND(graph->launches, graph->launch_count,
                   (SeenLaunch){.kernel = launch.kernel, .shape = launch.shape});
    }
    free(nodes);
}

void graph_forget(CuGraphExec exec)
{
    GraphCopy *graph = graph_of(exec);
    if (!graph)
        return;
    if (graph->copy)
        driver.cuGraphDestroy(graph->copy);
    free(graph->nodes);
    free(graph->launches);
    *graph = graphs[--graph_count];
}

static void pair_nodes(GraphCopy *graph, CuGraph source)
{
    CuGraphNode *nodes = graph_nodes(source, &graph->node_count);
    graph->nodes = allocate(graph->node_count, sizeof *graph->nodes);
    for (size_t i = 0; i < graph->node_count; i++)
        if (!driver.cuGraphNodeFindInClone(&graph->nodes[i].copy, nodes[i], graph->copy))
            graph->nodes[i].original = nodes[i];
    free(nodes);
}

void graph_remember(CuGraphExec exec, CuGraph source)
{
    graph_forget(exec);
    GraphCopy graph = {.exec = exec};
    add_launches(&graph, source);
    if (!graph.launch_count)
        return;
    if (driver.cuGraphClone(&graph.copy, source)) {
        graph.copy = NULL;
        graph.why_not = "its graph allocates memory or has a conditional node, so CUDA cannot copy it";
    } else {
        pair_nodes(&graph, source);
    }
    APPEND(graphs, graph_count, graph);
}

void graph_change(CuGraphExec exec, CuGraphNode node, NodeSetter *set, const void *parameters)
{
    GraphCopy *graph = graph_of(exec);
    if (!graph)
        return;
    graph->is_done = false;
    for (size_t i = 0; set && i < graph->node_count; i++)
        if (graph->nodes[i].original == node && !set(graph->nodes[i].copy, parameters))
            return;
    if (!graph->why_not)
        graph->why_not = "the program has changed its graph in a way that cuninja cannot follow";
}

// It is never destroyed, since the program's launch of it comes later.
static CuGraphExec empty_graph(void)
{
    CuGraph graph = NULL;
    CuGraphExec exec = NULL;
    if (driver.cuGraphCreate(&graph, 0))
        return NULL;
    if (driver.cuGraphInstantiateWithFlags(&exec, graph, 0))
        exec = NULL;
    driver.cuGraphDestroy(graph);
    return exec;
}

CuGraphExec graph_launch(CuGraphExec exec, CuStream stream)
{
    static CuGraphExec spare;
    GraphCopy *graph = graph_of(exec);
    if (!graph || graph->is_done)
        return exec;
    if (!spare)
        spare = empty_graph();
    if (graph->why_not || !spare) {
        for (SeenLaunch *launch = graph->launches; launch < graph->launches + graph->launch_count; launch++)
            if (plan_claim(launch))
                log_line("missed %s %s", launch->kernel->symbol,
                         graph->why_not ? graph->why_not : "out of memory");
        return exec;
    }
    if (!graph_run_in_pieces(graph->copy, stream)) {
        graph->is_done = plan.launches_seen >= plan.only;
        return exec;
    }
    exec = spare;
    spare = NULL;
    return exec;
}
