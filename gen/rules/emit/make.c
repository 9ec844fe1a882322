#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/template.h"
#include "rules/emit/emit.h"
#include "rules/emit/make_syntax.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const EmitInput *input;
    const Layout *layout;
    const char *id; // sets this file's variables apart from those of another build folder
    Buffer rules, names;
    const char *refused; // a path from the graph
} MakeWriter;

static const char *paths_of(MakeWriter *writer, StrList paths)
{
    StrList names = {0};
    EACH (path, paths) {
        ADD(&names, layout_from_build(writer->layout, *path));
        if (!make_expresses(LAST(names)))
            writer->refused = *path;
    }
    return make_build_paths(names);
}

// The blanks are the first arguments of the $(call), and the stamp's text is the last.
static void write_rule(MakeWriter *writer, const Rule *rule)
{
    Bindings blanks;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        blanks.values[i] = str_format("$(%zu)", i + 1);
    buffer_add(&writer->rules,
               template_fill(template_make_rule, LIST("id", writer->id, "name", rule->name, "stamp",
                                                      str_format("$(%d)", BLANK_COUNT + 1), "label",
                                                      pattern_spell(rule->label, &blanks, emit_shell_word),
                                                      "heavy", str_format("%d", rule->heavy), "arguments",
                                                      emit_arguments(rule, &blanks))));
}

// A stamp takes the recipe, so that an output which comes out the same keeps its time, as under Ninja's
// restat.
static const char *edge_text(MakeWriter *writer, const Edge *edge)
{
    Buffer text = {0};
    const char *stamp = make_build_path(layout_from_build(
        writer->layout, layout_step_file(writer->layout, edge->outputs.items[0], STAMP_EXTENSION)));
    const char *fingerprint = edge_fingerprint(edge);
    buffer_format(&text, "%s: %s ; +\n%s: %s $(call cuninja.changed,%s,%s)",
                  paths_of(writer, emit_edge_outputs(writer->layout, edge)), stamp, stamp,
                  paths_of(writer, edge->inputs), stamp, fingerprint);
    if (edge->after.count)
        buffer_format(&text, " | %s", paths_of(writer, edge->after));
    buffer_format(&text, "\n\t$(call cuninja_%s.%s", writer->id, edge->rule->name);
    for (size_t i = 0; i < BLANK_COUNT; i++) {
        buffer_add_char(&text, ',');
        if (edge->rule->uses[i])
            buffer_add(&text, make_argument(emit_shell_word(edge->bindings->values[i])));
    }
    buffer_format(&text, ",%s)\n", fingerprint);
    return buffer_text(&text);
}

static const char *name_text(MakeWriter *writer, const Edge *edge)
{
    const char *name = paths_of(writer, edge->outputs);
    return str_format(".PHONY: %s\n%s: %s\n", name, name, paths_of(writer, edge->inputs));
}

static void write_edge(MakeWriter *writer, const Edge *edge)
{
    ArenaMark *mark = arena_mark();
    const char *text = edge->rule ? edge_text(writer, edge) : name_text(writer, edge);
    arena_keep(mark);
    buffer_add(edge->public ? &writer->names : &writer->rules, text);
    arena_release(mark);
}

static void write_paths_variable(MakeWriter *writer, const char *target, const char *ending, StrList paths)
{
    ArenaMark *mark = arena_mark();
    const char *line = str_format("%s_%s := %s\n", target, ending, paths_of(writer, paths));
    arena_keep(mark);
    buffer_add(&writer->rules, line);
    arena_release(mark);
}

static void write_export(MakeWriter *writer, const Export *export)
{
    char *name = str_duplicate(export->name);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-.+", *c))
            *c = '_';
    write_paths_variable(writer, name, "OBJS", export->objects);
    write_paths_variable(writer, name, "DLINK_OBJ", export->device_link);
    write_paths_variable(writer, name, "PTX", export->ptx);
    buffer_format(&writer->rules, "%s_LDLIBS := %s\n", name,
                  str_escape(double_dollars(shell_join(export->link_flags)), "#"));
}

// An including Makefile's implicit rules would try to make the folder util of util.c.
static const char *watched_name(const Layout *layout, const char *name)
{
    return file_info(path_join(layout->build, name)).is_folder ? str_concat(name, "/.") : name;
}

bool emit_make(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    MakeWriter writer = {
        .input = input, .layout = graph->layout, .id = str_copy(hash_name(graph->layout->build), 8)};
    const StrList common =
        LIST("mark", RULES_MARK, "version", RULES_VERSION, "id", writer.id, "program",
             emit_shell_word(input->program), "root", emit_shell_word(graph->layout->root_from_build));
    buffer_add(&writer.rules, template_fill(template_make_head, common));
    EACH (rule, graph->rules)
        write_rule(&writer, *rule);
    EACH (edge, graph->edges)
        write_edge(&writer, edge);
    EACH (export, graph->exports)
        write_export(&writer, export);

    // The Makefile that includes these rules may make some of them.
    StrList watched = {0};
    EACH (name, input->watched)
        if (make_expresses(*name))
            ADD(&watched, watched_name(graph->layout, *name));
    StrList values = list_copy(common);
    ADD(&values, "watched", make_build_paths(watched), "defaults", paths_of(&writer, graph->defaults),
        "names", buffer_text(&writer.names));
    buffer_add(&writer.rules, template_fill(template_make_tail, values));
    emit_edge_list(input, files);
    PUSH(files, {layout_in_build(graph->layout, "Makefile"), template_fill(template_make_top, values)});
    PUSH(files, {layout_in_build(graph->layout, "cuninja.mk"), buffer_text(&writer.rules)});
    return !writer.refused || make_refuse(layout_from_build(graph->layout, writer.refused));
}
