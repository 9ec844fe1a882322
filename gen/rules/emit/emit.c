#include "rules/emit/emit.h"

#include "base/arena.h"
#include "base/json.h"
#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"

const char *double_dollars(const char *text)
{
    return str_replace(text, "$", "$$");
}

const char *emit_shell_word(const char *word)
{
    return double_dollars(shell_quote(word));
}

const char *emit_arguments(const Rule *rule, const Bindings *blanks)
{
    StrList words = {0};
    EACH (argument, rule->arguments)
        ADD(&words, pattern_spell(*argument, blanks, emit_shell_word));
    return list_join(words, " ");
}

// Thousands of targets repeat the same few flags.
static const char *quoted_once(Map *quoted, const char *word)
{
    if (!map_get(quoted, word))
        map_put(quoted, word, json_text(cJSON_CreateStringReference(word)));
    return map_get(quoted, word);
}

void emit_compile_commands(const Graph *graph, Emitted *files)
{
    Buffer text = {0};
    const char *folder = json_text(cJSON_CreateStringReference(graph->layout->root));
    Map quoted = {0};
    buffer_add(&text, COMPILE_COMMANDS_MARK);
    EACH (entry, graph->compilations) {
        const char *file =
            json_text(cJSON_CreateStringReference(path_join(graph->layout->root, entry->source)));
        buffer_format(&text, "{\"directory\": %s, \"file\": %s, \"arguments\": [", folder, file);
        EACH (word, entry->command) {
            buffer_add(&text, quoted_once(&quoted, *word));
            buffer_add(&text, ", ");
        }
        buffer_format(&text, "\"-c\", %s]}%s\n", file, entry == &LAST(graph->compilations) ? "" : ",");
    }
    buffer_add(&text, "]\n");
    PUSH(files, {layout_in_build(graph->layout, "compile_commands.json"), buffer_text(&text)});
}

void emit_outputs(const Graph *graph, Emitted *files)
{
    Buffer text = {0};
    EACH (edge, graph->edges) {
        if (!edge->rule || edge->rule->protected)
            continue;
        EACH (output, edge->outputs) {
            buffer_add(&text, layout_from_build(graph->layout, *output));
            buffer_add_char(&text, '\n');
        }
    }
    PUSH(files, {layout_in_state(graph->layout, OUTPUTS_LIST), buffer_text(&text)});
}

StrList emit_edge_outputs(const Layout *layout, const Edge *edge)
{
    if (!edge->rule || edge->rule->step.kind != STEP_COMMAND)
        return edge->outputs;
    StrList outputs = list_copy(edge->outputs);
    EACH (output, edge->outputs)
        ADD(&outputs, layout_change_marker(layout, *output));
    return outputs;
}

StrList emit_made_inputs(const EmitInput *input)
{
    const Graph *graph = input->graph;
    Map watched = {0};
    EACH (name, input->watched)
        map_add(&watched, *name);
    StrList made = {0};
    EACH (edge, graph->edges)
        if (edge->rule && !edge->bindings)
            EACH (output, edge->outputs)
                if (map_get(&watched, layout_from_build(graph->layout, *output)))
                    ADD(&made, *output);
    return made;
}

static const bool *default_edges(const EmitInput *input)
{
    const Graph *graph = input->graph;
    StrList goals = emit_made_inputs(input);
    list_extend(&goals, graph->defaults);
    bool *is_needed = arena_alloc(graph->edges.count * sizeof *is_needed);
    while (goals.count) {
        const Edge *edge = map_get(&input->makers, goals.items[--goals.count]);
        if (!edge || is_needed[edge - graph->edges.items])
            continue;
        is_needed[edge - graph->edges.items] = true;
        list_extend(&goals, edge->inputs);
        list_extend(&goals, edge->after);
    }
    return is_needed;
}

EmitInput emit_input(const Graph *graph, const char *program, StrList watched)
{
    EmitInput input = {graph, program, watched, .makers = {0}};
    size_t count = 0;
    EACH (edge, graph->edges)
        count += edge->outputs.count;
    map_reserve(&input.makers, count);
    EACH (edge, graph->edges)
        EACH (output, edge->outputs)
            map_put(&input.makers, *output, edge);
    input.is_default = default_edges(&input);
    return input;
}

void emit_steps(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    Buffer text = {0};
    EACH (edge, graph->edges) {
        if (!edge->rule)
            continue;
        ArenaMark *mark = arena_mark();
        const char *const parts[] = {layout_step_id(graph->layout, edge->outputs.items[0]),
                                     " ",
                                     edge_fingerprint(edge),
                                     " ",
                                     input->is_default[edge - graph->edges.items] ? DEFAULT_STEP_MARK
                                                                                  : "other",
                                     "\n"};
        arena_keep(mark);
        for (size_t i = 0; i < COUNT(parts); i++)
            buffer_add(&text, parts[i]);
        arena_release(mark);
    }
    PUSH(files, {layout_in_state(graph->layout, STEPS_LIST), buffer_text(&text)});
}

void emit_edge_list(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    Buffer text = {0};
    EACH (edge, graph->edges) {
        const bool is_counted = edge->rule && input->is_default[edge - graph->edges.items];
        ArenaMark *mark = arena_mark();
        const char *id = is_counted ? layout_step_id(graph->layout, edge->outputs.items[0]) : "-";
        arena_keep(mark);
        buffer_add(&text, id);
        arena_release(mark);
        EACH (path, edge->inputs) {
            const Edge *maker = map_get(&input->makers, *path);
            if (maker)
                buffer_format(&text, " %td", maker - graph->edges.items);
        }
        buffer_add_char(&text, '\n');
    }
    PUSH(files, {layout_in_state(graph->layout, EDGE_LIST), buffer_text(&text)});
}
