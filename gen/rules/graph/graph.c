#include "rules/graph/graph.h"

#include "base/arena.h"
#include "base/hash.h"

#include <string.h>

// A shell takes at most 128 KiB as its command, and quoting can make an argument four times as long.
enum { LONGEST_INLINE_COMMAND = 24 * 1024, SHORTEST_SPILLED_RUN = 8 };

const char *graph_add_arguments(Graph *graph, const char *content)
{
    const char *path =
        layout_in_state(graph->layout, str_concat("arguments/", hash_bytes(bytes_of(content))));
    PUSH(&graph->files, {path, content});
    return path;
}

static void spill(Graph *graph, StrList run, StrList *arguments)
{
    if (run.count < SHORTEST_SPILLED_RUN &&
        strlen(list_join(run, "")) < LONGEST_INLINE_COMMAND / SHORTEST_SPILLED_RUN) {
        list_extend(arguments, run);
        return;
    }
    ADD(arguments,
        str_concat(SPILLED_PREFIX, graph_add_arguments(graph, str_concat(list_join(run, "\n"), "\n"))));
}

static StrList shortened(Graph *graph, StrList arguments)
{
    size_t size = 0;
    EACH (argument, arguments)
        size += strlen(*argument) + 1;
    if (size <= LONGEST_INLINE_COMMAND)
        return arguments;
    StrList kept = {0};
    StrList run = {0};
    EACH (argument, arguments) {
        if (**argument && !pattern_has_blank(*argument)) {
            ADD(&run, *argument);
            continue;
        }
        spill(graph, run, &kept);
        run = (StrList){0};
        ADD(&kept, *argument);
    }
    spill(graph, run, &kept);
    return kept;
}

static const char *rule_name(const Rule *rule)
{
    const StrList parts = LIST(hash_list(step_arguments(&rule->step)), hash_list(rule->needs), rule->label);
    return str_format("%s_%s", step_kind_name(rule->step.kind), hash_name(hash_list(parts)));
}

const Rule *graph_add_rule(Graph *graph, Rule rule)
{
    ArenaMark *mark = arena_mark();
    const char *name = rule_name(&rule);
    arena_keep(mark);
    const Rule *known = map_get(&graph->rules_by_name, name);
    if (!known)
        rule.name = str_duplicate(name);
    arena_release(mark);
    if (known)
        return known;
    if (graph->launcher_is_remote && rule.step.launcher)
        rule.heavy = false;
    rule.arguments = shortened(graph, step_arguments(&rule.step));
    for (size_t i = 0; i < BLANK_COUNT; i++) {
        rule.uses[i] = strchr(rule.label, ALL_BLANKS[i]);
        EACH (argument, rule.arguments)
            if (strchr(*argument, ALL_BLANKS[i]))
                rule.uses[i] = true;
    }
    const Rule *added = memcpy(NEW(Rule), &rule, sizeof rule);
    map_put(&graph->rules_by_name, added->name, added);
    PUSH(&graph->rules, added);
    return added;
}

Edge *graph_add_edge(Graph *graph, const Rule *rule, const Bindings *bindings)
{
    Edge edge = {rule, bindings, pattern_fill_all(rule->step.outputs, bindings),
                 pattern_fill_all(rule->step.inputs, bindings), .urgent = false};
    list_extend(&edge.inputs, rule->step.reads);
    EACH (need, rule->needs)
        ADD(&edge.inputs, pattern_fill(*need, bindings));
    PUSH(&graph->edges, edge);
    return &LAST(graph->edges);
}

Edge *graph_add_name(Graph *graph, const char *path, StrList inputs)
{
    PUSH(&graph->edges, {.outputs = LIST(path), .inputs = inputs});
    return &LAST(graph->edges);
}

const char *edge_fingerprint(const Edge *edge)
{
    const char *words[1 + BLANK_COUNT] = {edge->rule->name};
    StrList parts = {words, .count = 1};
    for (size_t i = 0; edge->bindings && i < BLANK_COUNT; i++)
        if (edge->bindings->values[i])
            words[parts.count++] = edge->bindings->values[i];
    return hash_name(hash_list(parts));
}
