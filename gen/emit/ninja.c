#include "base/diag.h"
#include "base/hash.h"
#include "base/template.h"
#include "emit/emit.h"

#include <string.h>

#define AUDIT_DEPFILE (STATE_FOLDER "/" NINJA_AUDIT_DEPFILE)

// From 1.12 on, Ninja starts the edge with the longest chain of edges after it.
// This many links, which never run, put urgent work ahead of any other.
enum { RANK_LINKS = 4 };

typedef struct {
    const Layout *layout;
    Buffer text;
    const char *refused;
    const char *protected_commands;
} Writer;

static void write_name(Writer *writer, const char *name)
{
    // Ninja's log has a tab between its fields.
    if (strchr(name, '\t') || str_has_control(name))
        writer->refused = name;
    buffer_add_char(&writer->text, ' ');
    const size_t start = writer->text.size;
    buffer_add_escaped(&writer->text, name, "$ :", '$');
    if (strchr(name, '|')) {
        const char *escaped = str_replace(writer->text.data + start, "|", "${bar}");
        writer->text.size = start;
        buffer_add(&writer->text, escaped);
    }
}

static void write_paths(Writer *writer, const char *before, StrList paths)
{
    if (paths.count)
        buffer_add(&writer->text, before);
    EACH (path, paths)
        write_name(writer, layout_from_build(writer->layout, *path));
}

static void write_rule(Writer *writer, const Rule *rule)
{
    Bindings blanks;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        blanks.values[i] = str_format("${%s}", blank_names[i]);
    // Given a depfile, Ninja also reruns a step whose output is newer than its log, as after a kill.
    const char *more = "  depfile = " STATE_FOLDER "/steps/$id" DEPFILE_EXTENSION "\n  deps = gcc\n";
    if (rule->protected)
        more = "  generator = 1\n";
    if (rule->heavy)
        more = str_concat(more, "  pool = heavy\n");
    buffer_add(&writer->text,
               template_fill(template_ninja_rule,
                             LIST("name", rule->name, "arguments", emit_arguments(rule, &blanks), "label",
                                  pattern_spell(rule->label, &blanks, double_dollars), "more", more)));
}

static void write_variable(Writer *writer, const char *name, const char *value)
{
    const char *const parts[] = {"  ", name, " = ", value, "\n"};
    for (size_t i = 0; i < COUNT(parts); i++)
        buffer_add(&writer->text, parts[i]);
}

static void write_build(Writer *writer, StrList outputs, const char *rule, StrList inputs, StrList after)
{
    write_paths(writer, "build", outputs);
    buffer_add(&writer->text, ": ");
    buffer_add(&writer->text, rule);
    write_paths(writer, "", inputs);
    write_paths(writer, " ||", after);
    buffer_add_char(&writer->text, '\n');
}

// Ninja does not rerun a generator rule whose command has changed, as when a pin goes. This file changes with
// them.
static SupportFile protected_commands(const Graph *graph)
{
    StrList names = {0};
    EACH (rule, graph->rules)
        if ((*rule)->protected)
            ADD(&names, (*rule)->name);
    list_sort(&names);
    return (SupportFile){layout_in_state(graph->layout, "protected-commands"), list_join(names, "\n")};
}

static void write_edge(Writer *writer, const Edge *edge, Emitted *files)
{
    StrList inputs = edge->inputs;
    for (size_t i = 0; edge->urgent && i < RANK_LINKS; i++) {
        const char *link =
            str_format("%s/ranks/%s.%zu", writer->layout->state, hash_name(edge->outputs.items[0]), i);
        write_build(writer, LIST(link), "rank", (StrList){0}, inputs);
        PUSH(files, {link, ""});
        inputs = LIST(link);
    }
    if (edge->rule && edge->rule->protected) {
        // Other rules have their stamps in their depfiles.
        const char *stamp = layout_step_file(writer->layout, edge->outputs.items[0], STAMP_EXTENSION);
        write_build(writer, LIST(stamp), "phony", (StrList){0}, (StrList){0});
        inputs = list_copy(inputs);
        ADD(&inputs, writer->protected_commands, stamp);
    }
    write_build(writer, edge->outputs, edge->rule ? edge->rule->name : "phony", inputs, edge->after);
    if (!edge->rule)
        return;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        if (edge->rule->uses[i])
            write_variable(writer, blank_names[i], emit_shell_word(edge->bindings->values[i]));
    write_variable(writer, "id", layout_step_id(writer->layout, edge->outputs.items[0]));
}

static void write_regeneration(Writer *writer, const EmitInput *input)
{
    const Graph *graph = input->graph;
    StrList watched = list_copy(input->watched);
    ADD(&watched, layout_from_build(graph->layout, writer->protected_commands));
    Map unmade = {0};
    buffer_add(&writer->text, "\nbuild build.ninja: regenerate");
    EACH (name, watched) {
        write_name(writer, *name);
        map_add(&unmade, *name);
    }
    buffer_add_char(&writer->text, '\n');
    EACH (edge, graph->edges)
        if (edge->rule && !edge->bindings)
            EACH (output, edge->outputs)
                map_put(&unmade, layout_from_build(graph->layout, *output), NULL);
    // With these, a watched file that is gone means another gen and not an error.
    EACH (name, watched) {
        if (!map_get(&unmade, *name))
            continue;
        buffer_add(&writer->text, "build");
        write_name(writer, *name);
        buffer_add(&writer->text, ": phony\n");
    }
}

bool emit_ninja(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    PUSH(files, protected_commands(graph));
    Writer writer = {.layout = graph->layout, .protected_commands = LAST(*files).path};
    buffer_add(&writer.text,
               template_fill(template_ninja_head,
                             LIST("mark", RULES_MARK, "program", emit_shell_word(input->program), "root",
                                  emit_shell_word(graph->layout->root_from_build), "home",
                                  emit_shell_word(graph->layout->root), "audit_depfile", AUDIT_DEPFILE,
                                  "heavy_jobs", str_format("%zu", input->heavy_jobs))));
    EACH (rule, graph->rules)
        write_rule(&writer, *rule);
    EACH (edge, graph->edges)
        write_edge(&writer, edge, files);
    write_regeneration(&writer, input);
    write_build(&writer, LIST(layout_in_build(graph->layout, "all")), "phony", graph->defaults, (StrList){0});
    buffer_add(&writer.text, "default all\n");
    PUSH(files, {layout_in_build(graph->layout, "build.ninja"), buffer_text(&writer.text)});
    return !writer.refused || fail("Ninja cannot express the path \"%s\"", writer.refused) ||
           hint("rename it: it holds a tab or another control character");
}
