#include "graph/graph.h"

#include "base/arena.h"
#include "base/hash.h"

#include <string.h>

// A shell takes at most 128 KiB as its command, and quoting can make an argument four times as long.
enum { LONGEST_INLINE_COMMAND = 24 * 1024, SHORTEST_SPILLED_RUN = 8 };

const char *const step_kind_names[STEP_KIND_COUNT] = {
    [STEP_FRONTEND] = "frontend", [STEP_HOST] = "host",     [STEP_COMPILE] = "compile",
    [STEP_GUARD] = "guard",       [STEP_PTXAS] = "ptxas",   [STEP_FATBIN] = "fatbin",
    [STEP_COPY] = "copy",         [STEP_SASS] = "sass",     [STEP_MERGE] = "merge",
    [STEP_EMBED] = "embed",       [STEP_NVLINK] = "nvlink", [STEP_LINK] = "link",
    [STEP_COMMAND] = "command"};

static void spill(Graph *graph, StrList run, StrList *arguments)
{
    if (run.count < SHORTEST_SPILLED_RUN &&
        strlen(list_join(run, "")) < LONGEST_INLINE_COMMAND / SHORTEST_SPILLED_RUN) {
        list_extend(arguments, run);
        return;
    }
    // The name changes with the content, and so does the command.
    const char *path = layout_in_state(graph->layout, str_concat("arguments/", hash_list(run)));
    PUSH(&graph->files, {path, str_concat(list_join(run, "\n"), "\n")});
    ADD(arguments, str_concat(SPILLED_PREFIX, path));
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

const Rule *graph_add_rule(Graph *graph, Rule rule)
{
    StrList arguments = LIST(step_kind_names[rule.kind]);
    list_extend(&arguments, rule.options);
    list_add_each(&arguments, "--in", rule.inputs);
    list_add_each(&arguments, "--out", rule.outputs);
    ADD(&arguments, rule.command.count ? "--" : NULL);
    list_extend(&arguments, rule.command);
    rule.name =
        str_format("%s_%s", step_kind_names[rule.kind],
                   hash_name(hash_list(LIST(hash_list(arguments), hash_list(rule.needs), rule.label))));
    const Rule *known = map_get(&graph->rules_by_name, rule.name);
    if (known)
        return known;
    rule.arguments = shortened(graph, arguments);
    const char *all = str_concat(list_join(rule.arguments, ""), rule.label);
    for (size_t i = 0; i < BLANK_COUNT; i++)
        rule.uses[i] = strchr(all, ALL_BLANKS[i]);
    const Rule *added = memcpy(NEW(Rule), &rule, sizeof rule);
    map_put(&graph->rules_by_name, added->name, added);
    PUSH(&graph->rules, added);
    return added;
}

Edge *graph_add_edge(Graph *graph, const Rule *rule, const Bindings *bindings)
{
    Edge edge = {rule, bindings, pattern_fill_all(rule->outputs, bindings),
                 pattern_fill_all(rule->inputs, bindings), .urgent = false};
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
    StrList parts = LIST(edge->rule->name);
    if (edge->bindings)
        list_add_all(&parts, edge->bindings->values, BLANK_COUNT);
    return hash_name(hash_list(parts));
}

const char *rule_label(const char *action, const char *arch)
{
    return str_format("%s " SOURCE_BLANK "%s%s", action, arch ? " " : "", arch ? arch : "");
}
