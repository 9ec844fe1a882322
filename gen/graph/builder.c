#include "graph/builder.h"

#include "base/arena.h"
#include "base/template.h"
#include "graph/compile.h"
#include "graph/link.h"
#include "toolchain/toolchain.h"

#include <string.h>

const char *target_file(const Builder *builder, const Target *target, const char *name)
{
    return str_format("%s/%s.dir/%s", builder->graph->layout->build_from_root, target->name, name);
}

static void add_command(const Builder *builder, const Target *target)
{
    const Layout *layout = builder->graph->layout;
    Rule rule = {STEP_COMMAND, str_concat("RUN ", target->name), .command = target->run,
                 .inputs = list_copy(target->inputs), .outputs = target->outputs};
    if (strchr(target->run.items[0], '/'))
        list_add_unique(&rule.inputs, layout_path(layout, target->run.items[0]));
    EACH (dep, target->deps) {
        list_extend(&rule.needs, (*dep)->outputs);
        if ((*dep)->type == TARGET_OBJECTS)
            list_extend(&rule.needs, builder->files[(*dep)->index].objects);
    }
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL);
}

static void add_name(const Builder *builder, const Target *target, const char *ending, StrList files)
{
    const char *path = layout_in_build(builder->graph->layout, str_concat(target->name, ending));
    if (!list_has(target->outputs, path))
        graph_add_name(builder->graph, path, files)->public = true;
}

static bool add_target(Builder *builder, const Target *target)
{
    const TargetFiles *files = &builder->files[target->index];
    if (target->type == TARGET_COMMAND)
        add_command(builder, target);
    else if (!compile_target(builder, target) || !link_target(builder, target))
        return false;
    const StrList results = target->type == TARGET_OBJECTS ? files->objects : target->outputs;
    add_name(builder, target, "", results);
    add_name(builder, target, "-ptx", files->ptx);
    add_name(builder, target, "-cubin", files->cubins);
    add_name(builder, target, "-fatbin", files->fatbins);
    add_name(builder, target, "-sass", files->listings);
    list_extend(&builder->graph->defaults, results);
    if (builder->with_exports && !target_is_linked(target))
        PUSH(&builder->graph->exports, {.name = target->name, .ptx = files->ptx});
    return true;
}

bool graph_build(Builder *builder)
{
    const Toolchain *toolchain = builder->toolchain;
    const StrList *pins = map_get(&builder->scope->values, "pins");
    builder->pipeline = (Pipeline){.graph = builder->graph,
                                   .planner = &builder->toolchain->planner,
                                   .launcher = toolchain->programs[PROGRAM_LAUNCHER],
                                   .ptxas = toolchain->programs[PROGRAM_PTXAS],
                                   .options = json_text(builder->scope->options),
                                   .use_pins = list_has(*pins, "true")};
    builder->files = arena_alloc(builder->project->targets.count * sizeof *builder->files);
    PUSH(&builder->graph->files, {clangd_prelude_path(builder->graph->layout), template_clangd_prelude});
    EACH (target, builder->project->targets)
        if (!add_target(builder, *target))
            return false;
    builder->graph->always_regenerate = builder->scope->has_always;
    list_extend(&builder->graph->watched, builder->scope->watched);
    list_extend(&builder->graph->watched, toolchain_watched(toolchain, builder->graph->layout->root));
    return true;
}
