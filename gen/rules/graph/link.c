#include "rules/graph/builder.h"

#include "base/path.h"
#include "model/project/linker_options.h"

typedef struct {
    const char *output; // NULL for a Makefile's link, which may run anywhere
    StrList flags;
    StrList files;              // that the link reads
    const char *installed_libs; // for a file that is to be installed, its run path to the prefix's libraries
} LinkLine;

static void add_direct(const Builder *builder, const Target *target, Map *seen, StrList *objects)
{
    list_extend(objects, builder->files[target->index].objects);
    EACH (dep, target->deps)
        if ((*dep)->type == TARGET_OBJECTS && map_add(seen, (*dep)->name))
            add_direct(builder, *dep, seen, objects);
}

// The target's objects, and those of the "objects" targets that it takes.
static StrList direct_objects(const Builder *builder, const Target *target)
{
    StrList objects = {0};
    add_direct(builder, target, &(Map){0}, &objects);
    return objects;
}

static StrList closure_objects(const Builder *builder, const Closure *closure)
{
    StrList objects = {0};
    EACH (member, closure->members)
        list_extend(&objects, builder->files[(*member)->index].objects);
    return objects;
}

static StrList device_link_object(const ResolvedTarget *resolved)
{
    if (!resolved->device_link)
        return (StrList){0};
    return LIST(resolved->device_link->object);
}

static const char *absolute(const Builder *builder, const char *path)
{
    return path_join(builder->layout->root, path);
}

static const char *spelled_for(const Builder *builder, const LinkLine *line, const char *path)
{
    return line->output ? path : absolute(builder, path);
}

// Both are absolute.
static const char *from_origin(const char *path, const char *origin_folder)
{
    const char *way = path_relative(path, origin_folder);
    return str_equal(way, ".") ? "$ORIGIN" : str_concat("$ORIGIN/", way);
}

static const char *run_path_to(const Builder *builder, const LinkLine *line, const char *folder)
{
    const char *real = absolute(builder, folder);
    if (line->installed_libs && path_is_projects(folder))
        return line->installed_libs;
    if (!line->output || !path_below(real, builder->layout->build))
        return real;
    return from_origin(real, path_folder(absolute(builder, line->output)));
}

// Without a soname, a library would be remembered by its path.
static const char *searched_for(const char *path, LinkLine *line)
{
    ADD(&line->flags, str_concat("-L", path_folder(path)));
    return str_concat("-l:", path_name(path));
}

static void add_library(const Builder *builder, const LinkedLibrary *linked, LinkLine *line)
{
    const Library *library = &linked->library;
    const char *word = NULL;
    if (!lib_is_path(linked->written))
        word = str_concat("-l", str_or(library->link_name, linked->written));
    else if (library->is_shared && line->installed_libs && path_is_projects(library->path))
        word = searched_for(library->path, line);
    else if (library->is_shared)
        word = absolute(builder, library->path);
    else
        word = spelled_for(builder, line, library->path);
    list_extend(&line->flags, link_mode_enclose(linked->mode, word));
    if (!library->in_toolkit && !library->is_stub)
        ADD(&line->files, library->path);
    list_extend(&line->files, library->thin_members);
}

// The linker must still find what the libraries in such a folder need.
static const char *run_path_option(const Builder *builder, const LinkLine *line, const char *folder)
{
    const bool is_left_out =
        line->installed_libs && builder->resolved->project->install.no_absolute_rpath && *folder == '/';
    return str_concat(is_left_out ? "-rpath-link=" : "-rpath=", folder);
}

static void add_link_flags(const Builder *builder, StrList flags, LinkLine *line)
{
    StrList folders = {0};
    if (line->installed_libs && builder->resolved->project->install.no_absolute_rpath)
        flags = linker_options_take_run_path(flags, &folders);
    list_extend(&line->flags, flags);
    EACH (folder, folders)
        ADD(&line->flags, "-Xlinker", run_path_option(builder, line, *folder));
}

// All that follows the objects and archives on a link line.
static void add_libraries(const Builder *builder, const Closure *closure, LinkLine *line)
{
    add_link_flags(builder, closure->link_flags, line);
    // After the archives, so that code in both comes from the archive, which this binary's device link has
    // seen.
    EACH (shared, closure->shared) {
        ADD(&line->flags, spelled_for(builder, line, (*shared)->outputs.items[0]));
        list_extend(&line->files, (*shared)->outputs);
    }
    EACH (linked, closure->libraries)
        add_library(builder, linked, line);
    EACH (stub, closure->stubs)
        list_extend(&line->flags,
                    link_mode_enclose((LinkMode){.as_needed = SWITCH_ON}, spelled_for(builder, line, *stub)));
    list_extend(&line->flags, runtime_libraries(builder->toolchain, closure->cudart));
    StrList folders = list_copy(closure->lib_dirs);
    list_extend(&folders, builder->toolchain->lib_folders);
    list_extend(&folders, builder->toolchain->stub_folders);
    EACH (folder, folders)
        ADD(&line->flags, str_concat("-L", spelled_for(builder, line, *folder)));
    // Last, so that they lend nothing that another library has, such as the static runtime.
    EACH (linked, closure->indirect) {
        const char *path = linked->library.path;
        const char *word = searched_for(spelled_for(builder, line, path), line);
        list_extend(&line->flags, link_mode_enclose(linked->mode, word));
        ADD(&line->files, path);
    }
    StrList run_paths = {0};
    EACH (folder, closure->run_paths)
        list_add_unique(&run_paths, run_path_option(builder, line, run_path_to(builder, line, *folder)));
    list_add_each(&line->flags, "-Xlinker", run_paths);
}

static bool is_own_output(const Target *target, const char *output)
{
    return str_equal(output, target->outputs.items[0]);
}

static void add_link_edge(const Builder *builder, const Target *target, const char *output, Rule rule,
                          StrList after)
{
    const char *action = target->type == TARGET_STATIC ? "AR" : "LINK";
    rule.step.kind = STEP_LINK;
    rule.step.outputs = LIST(output);
    if (is_own_output(target, output))
        list_extend(&rule.step.outputs, target->links);
    rule.step.tools = builder->toolchain->probe.fingerprint;
    rule.label = str_format("%s %s", action, layout_from_build(builder->layout, output));
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL)->after = after;
}

static const char *add_optional_device_link(const Builder *builder, const ResolvedTarget *resolved)
{
    const char *copy = target_file(resolved->target, "@install/dlink.o");
    const Step step = {STEP_COPY, .inputs = device_link_object(resolved), .outputs = LIST(copy),
                       .copy = {true, .weakens = resolved->closure.whole.count > 0}};
    const Rule rule = {step, .label = str_concat("COPY ", layout_from_build(builder->layout, copy))};
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL);
    return copy;
}

static void add_archive(const Builder *builder, const ResolvedTarget *resolved, const char *output,
                        StrList after)
{
    const Target *target = resolved->target;
    const bool is_for_install = !is_own_output(target, output);
    StrList objects = direct_objects(builder, target);
    // With its own device link, an archive holds all the code which that link names.
    if (target->device_link || is_for_install)
        objects = closure_objects(builder, &resolved->closure);
    if (target->device_link && !is_for_install)
        list_extend(&objects, device_link_object(resolved));
    if (is_for_install && resolved->device_link && !target->declines_device_link)
        ADD(&objects, add_optional_device_link(builder, resolved));
    StrList command = LIST(builder->toolchain->probe.archiver, "qcsD", layout_temporary(output));
    list_extend(&command, objects);
    add_link_edge(builder, target, output, (Rule){.step.command = command, .needs = objects}, after);
}

// Whole archives come first, or another archive could lend a member that one of them holds too.
static void add_archives(const Closure *closure, LinkLine *line)
{
    StrList searched = {0};
    EACH (member, closure->members) {
        if ((*member)->type != TARGET_STATIC)
            continue;
        const char *archive = (*member)->outputs.items[0];
        ADD(&line->files, archive);
        if (map_get(&closure->whole, (*member)->name))
            list_extend(&line->flags, link_mode_enclose((LinkMode){.whole_archive = true}, archive));
        else
            ADD(&searched, archive);
    }
    list_extend(&line->flags, searched);
}

static void add_binary(const Builder *builder, const ResolvedTarget *resolved, const char *output,
                       StrList after)
{
    const Target *target = resolved->target;
    LinkLine line = {output, .files = direct_objects(builder, target)};
    if (!is_own_output(target, output))
        line.installed_libs =
            from_origin(path_join("/", install_libdir(&builder->resolved->project->install)),
                        path_join("/", target->install_folder));
    add_link_flags(builder, host_link_command(builder->toolchain), &line);
    ADD(&line.flags, "-o", layout_temporary(output));
    if (!resolved->device_link_is_unsure)
        list_extend(&line.files, device_link_object(resolved));
    if (target_is_loadable(target))
        ADD(&line.flags, "-shared");
    if (target->type == TARGET_SHARED)
        ADD(&line.flags, "-Xlinker", str_concat("-soname=", target_soname(target)));
    list_extend(&line.flags, line.files);
    ADD(&line.flags, "-Wl,--start-group");
    StrList members = {0};
    EACH (member, resolved->closure.members)
        ADD(&members, (*member)->name);
    add_archives(&resolved->closure, &line);
    add_libraries(builder, &resolved->closure, &line);
    ADD(&line.flags, "-Wl,--end-group");
    Step step = {.command = line.flags,
                 .reads = resolved->closure.reads,
                 .link = {members, builder->toolchain->probe.linker_lists_inputs}};
    if (resolved->device_link && resolved->device_link_is_unsure) {
        step.link.unsure_inputs = resolved->device_link->dlink.inputs;
        step.link.device_link = builder->files[target->index].device_link_steps;
    }
    add_link_edge(builder, target, output, (Rule){step, .needs = line.files}, after);
}

static void add_export(const Builder *builder, const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    LinkLine line = {0};
    add_libraries(builder, &resolved->closure, &line);
    Export export = {target->name, closure_objects(builder, &resolved->closure), device_link_object(resolved),
                     builder->files[target->index].ptx, line.flags};
    EACH (shared, resolved->closure.shared)
        list_extend(&export.objects, (*shared)->outputs);
    PUSH(&builder->graph->exports, export);
}

static StrList add_urgent_name(const Builder *builder, const Target *target)
{
    const StrList host_objects = builder->files[target->index].host_objects;
    if (!host_objects.count || target->type == TARGET_OBJECTS)
        return (StrList){0};
    Edge *name = graph_add_name(builder->graph, target_file(target, "@host"), host_objects);
    name->urgent = true;
    return name->outputs;
}

// Of the edges from `first` on.
static const char *list_steps(Graph *graph, size_t first)
{
    Buffer text = {0};
    for (const Edge *edge = graph->edges.items + first; edge <= &LAST(graph->edges); edge++) {
        const Step step = step_fill(&edge->rule->step, edge->bindings);
        const StrList arguments = step_arguments(&step);
        if (step.kind != STEP_SASS)
            buffer_format(&text, "%s\n",
                          json_text(cJSON_CreateStringArray(arguments.items, (int)arguments.count)));
    }
    return graph_add_arguments(graph, buffer_text(&text));
}

static void add_device_link(Builder *builder, const ResolvedTarget *resolved, StrList after)
{
    const Target *target = resolved->target;
    // A failed link looks in the other objects for what it missed.
    after = list_copy(after);
    EACH (shared, resolved->closure.shared)
        list_extend(&after, builder->files[(*shared)->index].objects);
    list_extend(&after, closure_objects(builder, &resolved->closure));
    const size_t first = builder->graph->edges.count;
    const UnitOutputs outputs = pipeline_add(&builder->pipeline, resolved->device_link, after, "");
    if (resolved->device_link_is_unsure)
        builder->files[target->index].device_link_steps = list_steps(builder->graph, first);
    if (!target_is_absorbed(target) || target->device_link)
        list_extend(&builder->files[target->index].listings, outputs.listings);
}

void link_target(Builder *builder, const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    const StrList after = add_urgent_name(builder, target);
    if (resolved->device_link)
        add_device_link(builder, resolved, after);
    StrList outputs = list_copy(target->outputs);
    if (resolved->shipped)
        list_add_unique(&outputs, resolved->shipped);
    EACH (output, outputs) {
        if (target->type == TARGET_STATIC)
            add_archive(builder, resolved, *output, after);
        else
            add_binary(builder, resolved, *output, after);
    }
    if (builder->resolved->with_exports)
        add_export(builder, resolved);
}
