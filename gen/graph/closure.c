#include "graph/closure.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"

#include <string.h>

void mark_absorbed(const Target *target, bool *reached)
{
    reached[target->index] = true;
    EACH (dep, target->deps)
        if (target_is_absorbed(*dep) && !reached[(*dep)->index])
            mark_absorbed(*dep, reached);
}

static void add_direct(const Builder *builder, const Target *target, Map *seen, StrList *objects)
{
    list_extend(objects, builder->files[target->index].objects);
    EACH (dep, target->deps)
        if ((*dep)->type == TARGET_OBJECTS && map_add(seen, (*dep)->name))
            add_direct(builder, *dep, seen, objects);
}

StrList direct_objects(const Builder *builder, const Target *target)
{
    StrList objects = {0};
    add_direct(builder, target, &(Map){0}, &objects);
    return objects;
}

StrList closure_objects(const Builder *builder, const Closure *closure)
{
    StrList objects = {0};
    EACH (member, closure->members)
        list_extend(&objects, builder->files[(*member)->index].objects);
    return objects;
}

StrList closure_names(const Closure *closure)
{
    StrList names = {0};
    EACH (member, closure->members)
        ADD(&names, (*member)->name);
    return names;
}

static bool find_library(Builder *builder, const char *written, StrList lib_dirs, const cJSON *origin,
                         Library *library)
{
    const bool by_path = lib_is_path(written);
    const char *path = by_path ? layout_path(builder->graph->layout, written) : NULL;
    EACH (folder, lib_dirs) {
        const char *archive = str_format("%s/lib%s.a", *folder, written);
        path = !path && map_get(&builder->project->producers, archive) ? archive : path;
    }
    *library = path ? library_by_path(builder->toolchain, path)
                    : library_by_name(builder->toolchain, written, lib_dirs);
    if (library->path && map_get(&builder->project->producers, library->path)) {
        // It is not there to be looked at yet.
        library->has_relocatable_code = !library->is_shared;
        return true;
    }
    if (by_path && !file_info(path).is_regular)
        return fail_at(builder->scope->document, origin, "there is no library %s", path) ||
               hint("build it first, or make it an output of a \"command\" target");
    if (!library->path) {
        EACH (folder, lib_dirs)
            glob_watch(*folder, &builder->graph->watched);
        return true;
    }
    const Library *known = map_get(&builder->libraries, library->path);
    if (!known && !library_inspect(library))
        return document_blame(builder->scope->document, origin);
    *library = known ? *known : *library;
    map_put(&builder->libraries, library->path, memcpy(NEW(Library), library, sizeof *library));
    ADD(&builder->graph->watched, library->in_toolkit || library->is_shared ? NULL : library->path);
    return true;
}

static void add_flags(StrList *flags, StrList more)
{
    // Only whole runs are repeats: "-Xlinker" alone is not.
    if (more.count &&
        !strstr(str_format("\n%s\n", list_join(*flags, "\n")), str_format("\n%s\n", list_join(more, "\n"))))
        list_extend(flags, more);
}

bool closure_of(Builder *builder, const Target *target, Closure *closure)
{
    bool *reached = arena_alloc(builder->project->targets.count * sizeof *reached);
    mark_absorbed(target, reached);
    *closure = (Closure){0};
    PUSH(&closure->members, target);
    for (size_t i = target->all_deps.count; i-- > 0;) {
        const Target *dep = target->all_deps.items[i];
        if (reached[dep->index])
            PUSH(&closure->members, dep);
        else if (dep->type == TARGET_SHARED)
            PUSH(&closure->shared, dep);
    }
    EACH (member, closure->members) {
        const Settings *settings = *member == target ? &target->settings : &(*member)->own_settings;
        list_extend(&closure->lib_dirs, settings->lists[LIB_DIRS]);
        add_flags(&closure->link_flags, settings->lists[LINK_FLAGS]);
        add_flags(&closure->nvlink_flags, settings->lists[NVLINK_FLAGS]);
        closure->cudart = closure->cudart ? closure->cudart : settings->cudart;
    }
    closure->lib_dirs = list_unique(closure->lib_dirs);
    Map seen = {0};
    EACH (member, closure->members) {
        const Settings *settings = &(*member)->settings;
        EACH (lib, settings->lists[LIBS]) {
            LinkedLibrary linked = {.written = *lib};
            if (!map_add(&seen, *lib))
                continue;
            if (!find_library(builder, *lib, closure->lib_dirs, settings->origins[LIBS], &linked.library))
                return false;
            PUSH(&closure->libraries, linked);
        }
    }
    return true;
}
