#include "graph/link.h"

#include "base/path.h"
#include "graph/device_link.h"

typedef struct {
    StrList flags;
    StrList files; // that the link reads
} LinkLine;

static const char *absolute(const Builder *builder, const char *path)
{
    return path_join(builder->graph->layout->root, path);
}

// For a link whose output is `output`, or anywhere if that is NULL.
static const char *run_path_to(const Builder *builder, const char *output, const char *folder)
{
    const char *real = absolute(builder, folder);
    if (!output || !path_below(real, builder->graph->layout->build))
        return real;
    const char *way = path_relative(real, path_folder(absolute(builder, output)));
    return str_equal(way, ".") ? "$ORIGIN" : str_concat("$ORIGIN/", way);
}

// All that follows the objects and archives on a link line.
static void add_libraries(const Builder *builder, const Closure *closure, const char *output, LinkLine *line)
{
    const Toolchain *toolchain = builder->toolchain;
    StrList run_paths = {0};
    list_extend(&line->flags, closure->link_flags);
    // After the archives, so that code in both comes from the archive, which this binary's device link has
    // seen.
    EACH (shared, closure->shared) {
        const char *library = (*shared)->outputs.items[0];
        ADD(&line->flags, output ? library : absolute(builder, library));
        ADD(&line->files, library);
        ADD(&run_paths, path_folder(library));
    }
    EACH (linked, closure->libraries) {
        const Library *library = &linked->library;
        if (!lib_is_path(linked->written))
            ADD(&line->flags, str_concat("-l", linked->written));
        else
            ADD(&line->flags,
                library->is_shared || !output ? absolute(builder, library->path) : library->path);
        ADD(&line->files, library->in_toolkit || library->is_stub ? NULL : library->path);
        list_extend(&line->files, library->thin_members);
        ADD(&run_paths, library->is_shared ? path_folder(library->path) : NULL);
    }
    if (closure->cudart == CUDART_SHARED)
        list_extend(&run_paths, toolchain->lib_folders);
    ADD(&line->flags, "-lcudadevrt", closure->cudart == CUDART_SHARED ? "-lcudart" : NULL,
        closure->cudart <= CUDART_STATIC ? "-lcudart_static" : NULL, "-lrt", "-lpthread", "-ldl");

    StrList folders = list_copy(closure->lib_dirs);
    list_extend(&folders, toolchain->lib_folders);
    list_extend(&folders, toolchain->stub_folders);
    EACH (folder, folders)
        ADD(&line->flags, str_concat("-L", output ? *folder : absolute(builder, *folder)));
    list_extend(&run_paths, closure->lib_dirs);
    run_paths = list_unique(run_paths);
    EACH (folder, run_paths)
        if (!folder_holds_stubs(*folder) && !folder_holds_stubs(path_real(*folder)))
            ADD(&line->flags, "-Xlinker", str_concat("-rpath=", run_path_to(builder, output, *folder)));
}

static void add_link_edge(const Builder *builder, const Target *target, const char *action, Rule rule,
                          StrList after)
{
    const Layout *layout = builder->graph->layout;
    rule.kind = STEP_LINK;
    rule.label = str_format("%s %s", action, layout_from_build(layout, target->outputs.items[0]));
    rule.outputs = target->outputs;
    ADD(&rule.options, "--tools", builder->toolchain->probe.fingerprint);
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL)->after = after;
}

static void add_archive(const Builder *builder, const Target *target, const Closure *closure, StrList after)
{
    // With its own device link, an archive holds all the code which that link names.
    StrList objects =
        target->device_link ? closure_objects(builder, closure) : direct_objects(builder, target);
    ADD(&objects, target->device_link ? builder->files[target->index].device_link : NULL);
    StrList command =
        LIST(builder->toolchain->probe.archiver, "qcsD", layout_draft(target->outputs.items[0]));
    list_extend(&command, objects);
    add_link_edge(builder, target, "AR", (Rule){.command = command, .needs = objects}, after);
}

static void add_binary(const Builder *builder, const Target *target, const Closure *closure, StrList after)
{
    const char *output = target->outputs.items[0];
    StrList files = direct_objects(builder, target);
    ADD(&files, builder->files[target->index].device_link);
    LinkLine line = {LIST(builder->toolchain->programs[PROGRAM_CXX], "-o", layout_draft(output)),
                     list_copy(files)};
    if (target->type == TARGET_SHARED)
        ADD(&line.flags, "-shared", "-Xlinker", str_concat("-soname=", path_name(output)));
    list_extend(&line.flags, files);
    ADD(&line.flags, "-Wl,--start-group");
    EACH (member, closure->members) {
        if ((*member)->type == TARGET_STATIC) {
            list_extend(&line.flags, (*member)->outputs);
            list_extend(&line.files, (*member)->outputs);
        }
    }
    add_libraries(builder, closure, output, &line);
    ADD(&line.flags, "-Wl,--end-group");
    Rule rule = {.command = line.flags, .needs = line.files};
    list_add_each(&rule.options, "--member", closure_names(closure));
    add_link_edge(builder, target, "LINK", rule, after);
}

static void add_export(const Builder *builder, const Target *target, const Closure *closure)
{
    const TargetFiles *files = &builder->files[target->index];
    LinkLine line = {0};
    add_libraries(builder, closure, NULL, &line);
    Export export = {target->name, closure_objects(builder, closure), LIST(files->device_link), files->ptx,
                     line.flags};
    EACH (shared, closure->shared)
        list_extend(&export.objects, (*shared)->outputs);
    PUSH(&builder->graph->exports, export);
}

static StrList add_urgent_name(const Builder *builder, const Target *target)
{
    const StrList host_objects = builder->files[target->index].host_objects;
    if (!host_objects.count || target->type == TARGET_OBJECTS)
        return (StrList){0};
    Edge *name = graph_add_name(builder->graph, target_file(builder, target, "@host"), host_objects);
    name->urgent = true;
    return name->outputs;
}

static void note_idle_ptxas_flags(const Builder *builder, const Target *target)
{
    const TargetFiles *files = &builder->files[target->index];
    if (target->own_settings.lists[PTXAS_FLAGS].count > target->public_settings.lists[PTXAS_FLAGS].count &&
        !files->cubins.count && !files->has_device_lto)
        note("the \"ptxas_flags\" of target \"%s\" reach no ptxas that makes code: it builds no cubin%s",
             target->name, files->has_lto ? ", and under LTO the final target's flags count" : "");
}

bool link_target(Builder *builder, const Target *target)
{
    const bool is_binary = target->type == TARGET_EXECUTABLE || target->type == TARGET_SHARED;
    const bool exported = builder->with_exports && target_is_linked(target);
    const StrList after = target_is_linked(target) ? add_urgent_name(builder, target) : (StrList){0};
    Closure closure = {0};
    if ((is_binary || target->device_link || exported) &&
        (!closure_of(builder, target, &closure) ||
         !device_link_add(builder, target, &closure, !is_binary, after)))
        return false;
    if (is_binary)
        add_binary(builder, target, &closure, after);
    else if (target->type == TARGET_STATIC)
        add_archive(builder, target, &closure, after);
    if (exported)
        add_export(builder, target, &closure);
    note_idle_ptxas_flags(builder, target);
    return true;
}
