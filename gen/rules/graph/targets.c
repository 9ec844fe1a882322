#include "rules/graph/targets.h"

#include "base/arena.h"
#include "base/path.h"
#include "rules/graph/builder.h"

#include <string.h>

// The files that the target's name stands for.
static StrList results_of(const Builder *builder, const Target *target)
{
    if (target->type == TARGET_OBJECTS)
        return builder->files[target->index].objects;
    if (target->type != TARGET_TEST && target->type != TARGET_FILES)
        return target->outputs;
    StrList results = {0};
    EACH (file, target->inputs)
        if (target->type == TARGET_FILES && map_get(&builder->resolved->project->producers, *file))
            ADD(&results, *file);
    EACH (dep, target->deps)
        list_extend(&results, results_of(builder, *dep));
    return list_unique(results);
}

static bool depends_on(const Target *target, const Target *other)
{
    EACH (dep, target->all_deps)
        if (*dep == other)
            return true;
    return false;
}

// A program can come out the same when a library that it loads has changed.
static void add_shared_libraries(const Target *target, StrList *files)
{
    EACH (dep, target->all_deps)
        EACH (output, (*dep)->outputs)
            if (target_is_loadable(*dep) || strstr(path_name(*output), ".so"))
                ADD(files, *output);
}

// What must be made before a command runs. The step finds out what else it reads.
static StrList built_inputs(const Builder *builder, const Target *target)
{
    StrList files = {0};
    EACH (dep, target->deps)
        list_extend(&files, results_of(builder, *dep));
    add_shared_libraries(target, &files);
    const Targets makers = project_makers(builder->resolved->project, target->part, target->run);
    EACH (maker, makers) {
        if (*maker == target || depends_on(*maker, target))
            continue;
        list_extend(&files, (*maker)->outputs);
        add_shared_libraries(*maker, &files);
    }
    return list_unique(files);
}

static void add_command(const Builder *builder, const Target *target)
{
    Rule rule = {{STEP_COMMAND, target->run, list_copy(target->inputs), .outputs = target->outputs},
                 .label = str_concat("RUN ", target->name)};
    if (part_is_subproject(target->part))
        rule.step.user.folder = target->part->folder;
    if (strchr(target->run.items[0], '/'))
        list_add_unique(&rule.step.inputs, part_path(target->part, target->run.items[0]));
    rule.step.reads = built_inputs(builder, target);
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL);
}

// As a command, so that a change by hand is kept, and a file that no target makes any more is removed.
static void add_configure(const Builder *builder, const Target *target)
{
    const ConfiguredFile *file = &target->configured;
    const StrList command = LIST("install", "-m", file->is_executable ? "755" : "644",
                                 graph_add_arguments(builder->graph, file->text), target->outputs.items[0]);
    const Rule rule = {{STEP_COMMAND, command, .outputs = target->outputs},
                       .label = str_concat("CONFIGURE ", target->name)};
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL);
}

static void add_name(const Builder *builder, const Target *target, const char *ending, StrList files)
{
    const char *path = layout_in_build(builder->layout, str_concat(target->name, ending));
    if (!list_has(target->outputs, path))
        graph_add_name(builder->graph, path, files)->public = true;
}

static void add_target(Builder *builder, const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    const TargetFiles *files = &builder->files[target->index];
    if (target->type == TARGET_COMMAND)
        add_command(builder, target);
    else if (target->type == TARGET_CONFIGURE)
        add_configure(builder, target);
    else if (target_is_compiled(target))
        compile_target(builder, resolved);
    if (target_is_linked(target))
        link_target(builder, resolved);
    else if (builder->resolved->with_exports)
        PUSH(&builder->graph->exports, {.name = target->name, .ptx = files->ptx});
    const StrList results = results_of(builder, target);
    add_name(builder, target, "", results);
    add_name(builder, target, "-ptx", files->ptx);
    add_name(builder, target, "-cubin", files->cubins);
    add_name(builder, target, "-fatbin", files->fatbins);
    add_name(builder, target, "-sass", files->listings);
    if (target->is_default && target->type != TARGET_TEST)
        list_extend(&builder->graph->defaults, results);
}

static Map repeated_sources(const Resolved *resolved)
{
    Map seen = {0};
    Map repeated = {0};
    EACH (target, resolved->targets)
        EACH (compile, target->compiles)
            if (!map_add(&seen, compile->source->path))
                map_add(&repeated, compile->source->path);
    return repeated;
}

Graph graph_of(const Resolved *resolved)
{
    Graph graph = {.layout = resolved->layout, .launcher_is_remote = resolved->toolchain->launcher_is_remote};
    const char *const *programs = resolved->toolchain->programs;
    Builder builder = {resolved,
                       resolved->layout,
                       resolved->toolchain,
                       &graph,
                       .pipeline = {&graph, programs[PROGRAM_LAUNCHER], programs[PROGRAM_PTXAS],
                                    .ptxas_fingerprint = resolved->fingerprints[PROGRAM_PTXAS]},
                       .files = arena_alloc(resolved->targets.count * sizeof *builder.files),
                       .repeated_sources = repeated_sources(resolved)};
    PUSH(&graph.files, {clangd_prelude_path(graph.layout), template_clangd_prelude});
    EACH (target, resolved->targets)
        add_target(&builder, target);
    return graph;
}
