#include "base/hash.h"
#include "base/shell.h"
#include "base/template.h"
#include "emit/emit.h"
#include "emit/make_syntax.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const EmitInput *input;
    const Layout *layout;
    const char *id; // sets this file's variables apart from those of another build folder
    Buffer rules, names;
    StrList cleaned;
    const char *refused;
} Writer;

static const char *names_of(Writer *writer, StrList names)
{
    StrList escaped = {0};
    EACH (name, names) {
        writer->refused = make_expresses(*name) ? writer->refused : *name;
        ADD(&escaped, make_build_path(*name));
    }
    return list_join(escaped, " ");
}

static const char *paths_of(Writer *writer, StrList paths)
{
    StrList names = {0};
    EACH (path, paths)
        ADD(&names, layout_from_build(writer->layout, *path));
    return names_of(writer, names);
}

// The blanks are the first arguments of the $(call), and the stamp's text is the last.
static void write_rule(Writer *writer, const Rule *rule)
{
    Bindings blanks;
    for (size_t i = 0; i < BLANK_COUNT; i++)
        blanks.values[i] = str_format("$(%zu)", i + 1);
    buffer_add(
        &writer->rules,
        template_fill(template_make_rule, LIST("id", writer->id, "name", rule->name, "stamp",
                                               str_format("$(%d)", BLANK_COUNT + 1), "label",
                                               pattern_spell(rule->label, &blanks, emit_shell_word), "slots",
                                               str_format("%zu", rule->heavy ? writer->input->heavy_jobs : 0),
                                               "arguments", emit_arguments(rule, &blanks))));
}

// A stamp takes the recipe, so that an output which comes out the same keeps its time, as under Ninja's
// restat.
static void write_edge(Writer *writer, const Edge *edge)
{
    Buffer *out = &writer->rules;
    const char *stamp =
        paths_of(writer, LIST(layout_record(writer->layout, edge->outputs.items[0], ".stamp")));
    const char *fingerprint = edge_fingerprint(edge);
    buffer_format(out, "%s: %s ; +\n%s: %s $(call cuninja_changed,%s,%s)", paths_of(writer, edge->outputs),
                  stamp, stamp, paths_of(writer, edge->inputs), stamp, fingerprint);
    EACH (output, edge->outputs) {
        const char *name = layout_from_build(writer->layout, *output);
        buffer_format(out, " $(if $(wildcard %s%s),,cuninja_force)", *name == '/' ? "" : "$(cuninja_b)",
                      make_argument(make_path(name)));
        ADD(&writer->cleaned, edge->rule->protected ? NULL : name);
    }
    buffer_format(out, "%s%s\n\t$(call cuninja_%s_%s", edge->after.count ? " | " : "",
                  paths_of(writer, edge->after), writer->id, edge->rule->name);
    for (size_t i = 0; i < BLANK_COUNT; i++) {
        const char *value = edge->bindings ? edge->bindings->values[i] : NULL;
        buffer_add_char(out, ',');
        buffer_add(out, value ? make_argument(emit_shell_word(value)) : "");
    }
    buffer_format(out, ",%s)\n", fingerprint);
}

static void write_name(Writer *writer, const Edge *edge)
{
    const char *name = paths_of(writer, edge->outputs);
    buffer_format(edge->public ? &writer->names : &writer->rules, ".PHONY: %s\n%s: %s\n", name, name,
                  paths_of(writer, edge->inputs));
}

static void write_export(Writer *writer, const Export *export)
{
    char *name = str_copy(export->name, strlen(export->name));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-.+", *c))
            *c = '_';
    Buffer flags = {0};
    buffer_add_escaped(&flags, str_replace(shell_join(export->link_flags), "$", "$$"), "#", '\\');
    const StrList lines =
        LIST("OBJS", paths_of(writer, export->objects), "DLINK_OBJ", paths_of(writer, export->device_link),
             "PTX", paths_of(writer, export->ptx), "LDLIBS", buffer_text(&flags));
    for (size_t i = 0; i < lines.count; i += 2)
        buffer_format(&writer->rules, "%s_%s := %s\n", name, lines.items[i], lines.items[i + 1]);
}

bool emit_make(const EmitInput *input, Emitted *files)
{
    const Graph *graph = input->graph;
    Writer writer = {
        .input = input, .layout = graph->layout, .id = str_copy(hash_name(graph->layout->build), 8)};
    const StrList common =
        LIST("mark", RULES_MARK, "id", writer.id, "program", emit_shell_word(input->program), "root",
             emit_shell_word(graph->layout->root_from_build));
    buffer_add(&writer.rules, template_fill(template_make_head, common));
    EACH (rule, graph->rules)
        write_rule(&writer, *rule);
    EACH (edge, graph->edges)
        (edge->rule ? write_edge : write_name)(&writer, edge);
    EACH (export, graph->exports)
        write_export(&writer, export);

    // A path that Make cannot watch is left to a gen at every build, which is quick.
    StrList watched = {0};
    const StrList wanted = emit_watched(graph);
    EACH (name, wanted)
        ADD(&watched, make_expresses(*name) ? *name : NULL);
    StrList values = list_copy(common);
    ADD(&values, "watched", names_of(&writer, watched), "always",
        graph->always_regenerate || watched.count < wanted.count ? "cuninja_force" : "", "defaults",
        paths_of(&writer, graph->defaults), "names", buffer_text(&writer.names));
    buffer_add(&writer.rules, template_fill(template_make_tail, values));
    PUSH(files,
         {layout_in_state(graph->layout, "outputs"), str_concat(list_join(writer.cleaned, "\n"), "\n")});
    PUSH(files, {layout_in_build(graph->layout, "Makefile"), template_fill(template_make_top, values)});
    PUSH(files, {layout_in_build(graph->layout, "cuninja.mk"), buffer_text(&writer.rules)});
    return !writer.refused || make_refuse(writer.refused);
}
