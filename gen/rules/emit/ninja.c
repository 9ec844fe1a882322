#include "base/arena.h"
#include "base/diag.h"
#include "base/hash.h"
#include "base/template.h"
#include "rules/emit/emit.h"

#include <string.h>

// From 1.12 on, Ninja starts the edge with the longest chain of edges after it.
// This many links, which never run, put urgent work ahead of any other.
enum { RANK_LINKS = 4 };

typedef struct {
    const Layout *layout;
    Buffer text;
    const char *refused;
} NinjaWriter;

static void write_name(NinjaWriter *writer, const char *name)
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

static void write_paths(NinjaWriter *writer, const char *before, StrList paths)
{
    if (paths.count)
        buffer_add(&writer->text, before);
    EACH (path, paths)
        write_name(writer, layout_from_build(writer->layout, *path));
}

// Ninja's clean spares these. It would delete a command's output even if the user has changed it.
static bool is_generator(const Rule *rule)
{
    return rule && (rule->protected || rule->step.kind == STEP_COMMAND);
}

static void write_rule(NinjaWriter *writer, const Rule *rule)
{
    Bindings blanks;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        blanks.values[i] = str_format("${%s}", blank_names[i]);
    // Given a depfile, Ninja also reruns a step whose output is newer than its log, as after a kill.
    const char *more = "  depfile = " STATE_FOLDER "/steps/$id" DEPFILE_EXTENSION "\n  deps = gcc\n";
    if (is_generator(rule))
        more = "  generator = 1\n";
    buffer_add(&writer->text,
               template_fill(template_ninja_rule,
                             LIST("name", rule->name, "heavy", str_format("%d", rule->heavy), "arguments",
                                  emit_arguments(rule, &blanks), "label",
                                  pattern_spell(rule->label, &blanks, double_dollars), "more", more)));
}

static void write_variable(NinjaWriter *writer, const char *name, const char *value)
{
    const char *const parts[] = {"  ", name, " = ", value, "\n"};
    for (size_t i = 0; i < COUNT(parts); i++)
        buffer_add(&writer->text, parts[i]);
}

static void write_build(NinjaWriter *writer, StrList outputs, const char *rule, StrList inputs, StrList after)
{
    write_paths(writer, "build", outputs);
    buffer_add(&writer->text, ": ");
    buffer_add(&writer->text, rule);
    write_paths(writer, "", inputs);
    write_paths(writer, " ||", after);
    buffer_add_char(&writer->text, '\n');
}

static StrList write_rank_links(NinjaWriter *writer, const Edge *edge, Emitted *files)
{
    StrList inputs = edge->inputs;
    for (size_t i = 0; edge->urgent && i < RANK_LINKS; i++) {
        const char *link =
            str_format("%s/ranks/%s.%zu", writer->layout->state, hash_name(edge->outputs.items[0]), i);
        write_build(writer, LIST(link), "rank", (StrList){0}, inputs);
        PUSH(files, {link, ""});
        inputs = LIST(link);
    }
    return inputs;
}

static void write_statements(NinjaWriter *writer, const Edge *edge, StrList inputs)
{
    if (is_generator(edge->rule)) {
        // Other rules have their stamps in their depfiles.
        const char *stamp = layout_step_file(writer->layout, edge->outputs.items[0], STAMP_EXTENSION);
        write_build(writer, LIST(stamp), "phony", (StrList){0}, (StrList){0});
        inputs = list_copy(inputs);
        ADD(&inputs, stamp);
    }
    write_build(writer, emit_edge_outputs(writer->layout, edge), edge->rule ? edge->rule->name : "phony",
                inputs, edge->after);
    if (!edge->rule)
        return;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        if (edge->rule->uses[i])
            write_variable(writer, blank_names[i], emit_shell_word(edge->bindings->values[i]));
    write_variable(writer, "id", layout_step_id(writer->layout, edge->outputs.items[0]));
    write_variable(writer, "hash", edge_fingerprint(edge));
}

// Spelling an edge takes thrice the memory of its text, which adds up over thousands of sources.
static void write_edge(NinjaWriter *writer, const Edge *edge, Emitted *files)
{
    const StrList inputs = write_rank_links(writer, edge, files);
    ArenaMark *mark = arena_mark();
    NinjaWriter scratch = {.layout = writer->layout};
    write_statements(&scratch, edge, inputs);
    arena_keep(mark);
    buffer_add(&writer->text, buffer_text(&scratch.text));
    if (scratch.refused)
        writer->refused = str_duplicate(scratch.refused);
    arena_release(mark);
}

// Before 1.12, Ninja starts edges in the order of the file. A host compile comes a few sources late there, so
// that a target does not end with one running alone. The first keeps its place: it may precompile a header,
// which is then ready for the second.
static void write_edges(NinjaWriter *writer, const Graph *graph, Emitted *files)
{
    enum { SOURCES_LATE = 4 };
    VEC(const Edge *) late = {0};
    size_t written = 0;
    bool is_first = true;
    EACH (edge, graph->edges) {
        const bool is_host = edge->rule && edge->rule->step.kind == STEP_HOST;
        const bool ends_target = !edge->rule || edge == &LAST(graph->edges);
        if (is_host && !is_first)
            PUSH(&late, edge);
        else
            write_edge(writer, edge, files);
        is_first = ends_target || (is_first && !is_host);
        while (late.count - written > (ends_target ? 0 : SOURCES_LATE))
            write_edge(writer, late.items[written++], files);
    }
}

// The input that is always missing has the audit run each time, before Ninja looks at anything else.
static void write_audit(NinjaWriter *writer, StrList made_inputs)
{
    const char *always = layout_in_state(writer->layout, "always");
    StrList inputs = LIST(always);
    list_extend(&inputs, made_inputs);
    buffer_add_char(&writer->text, '\n');
    write_build(writer, LIST(always), "phony", (StrList){0}, (StrList){0});
    write_build(writer, LIST(layout_in_build(writer->layout, "build.ninja")), "audit", inputs, (StrList){0});
}

bool emit_ninja(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    const StrList made_inputs = emit_made_inputs(input);
    // Ninja remakes only the file that it was given, and keeps its logs in `builddir`.
    if (!made_inputs.count)
        PUSH(files, {layout_in_state(graph->layout, AUDITED_RULES), "include build.ninja\n"});
    PUSH(files, {layout_in_state(graph->layout, IDLE_RULES), "builddir = " STATE_FOLDER "\n"});
    NinjaWriter writer = {.layout = graph->layout};
    buffer_add(&writer.text,
               template_fill(template_ninja_head, LIST("mark", RULES_MARK, "version", RULES_VERSION,
                                                       "program", emit_shell_word(input->program), "root",
                                                       emit_shell_word(graph->layout->root_from_build))));
    EACH (rule, graph->rules)
        write_rule(&writer, *rule);
    write_edges(&writer, graph, files);
    write_audit(&writer, made_inputs);
    write_build(&writer, LIST(layout_in_build(graph->layout, "all")), "phony", graph->defaults, (StrList){0});
    buffer_add(&writer.text, "default all\n");
    PUSH(files, {layout_in_build(graph->layout, "build.ninja"), buffer_text(&writer.text)});
    return !writer.refused || fail("Ninja cannot express the path \"%s\"", writer.refused) ||
           hint("rename it: it holds a tab or another control character");
}
