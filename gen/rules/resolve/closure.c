#include "rules/resolve/resolver.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"

#include <string.h>

// Adds, by name, the target and all whose code it takes.
static void mark_absorbed(const Target *target, Map *reached)
{
    if (!map_add(reached, target->name))
        return;
    EACH (dep, target->deps)
        if (target_is_absorbed(*dep))
            mark_absorbed(*dep, reached);
}

static Library locate_library(const Resolver *resolver, const LinkedLibrary *linked, StrList lib_dirs)
{
    const char *written = linked->written;
    if (lib_is_path(written))
        return library_by_path(resolver->toolchain, layout_path(resolver->resolved->layout, written));
    EACH (folder, lib_dirs) {
        const char *archive = str_format("%s/lib%s.a", *folder, written);
        const char *shared = path_with_extension(archive, ".so");
        if (map_get(&resolver->project->producers, shared) && !linked->mode.only_static)
            return library_by_path(resolver->toolchain, shared);
        if (map_get(&resolver->project->producers, archive))
            return library_by_path(resolver->toolchain, archive);
    }
    if (linked->mode.only_static && *written != ':')
        written = str_format(":lib%s.a", written);
    return library_by_name(resolver->toolchain, written, lib_dirs);
}

static bool find_library(Resolver *resolver, LinkedLibrary *linked, StrList lib_dirs, const cJSON *origin)
{
    Library *library = &linked->library;
    StrList *watched = &resolver->resolved->watched;
    *library = locate_library(resolver, linked, lib_dirs);
    if (library->path && map_get(&resolver->project->producers, library->path)) {
        // It is not there to be looked at yet.
        library->is_unbuilt = true;
        library->has_relocatable_code = !library->is_shared;
        return true;
    }
    if (!lib_is_path(linked->written))
        EACH (folder, lib_dirs)
            glob_watch(*folder, watched);
    if (!library->path)
        return true;
    if (!file_info(library->path).is_regular)
        return fail_at(resolver->scope->document, origin, "there is no library %s", library->path) ||
               hint("build it first, or make it an output of a \"command\" target");
    const Library *known = map_get(&resolver->libraries, library->path);
    if (known) {
        const char *link_name = library->link_name;
        *library = *known;
        library->link_name = link_name;
        return true;
    }
    if (!library_inspect(library))
        return document_blame(resolver->scope->document, origin);
    map_put(&resolver->libraries, library->path, memcpy(NEW(Library), library, sizeof *library));
    if (!library->in_toolkit && (!library->is_shared || path_is_projects(library->path)))
        ADD(watched, library->path);
    return true;
}

// Of two wishes for one library, the one that links more holds.
static LinkMode stronger_mode(LinkMode a, LinkMode b)
{
    LinkMode mode = {a.whole_archive || b.whole_archive, a.only_static || b.only_static, a.as_needed};
    if (b.as_needed == SWITCH_OFF || (a.as_needed == SWITCH_ON && b.as_needed == SWITCH_UNSET))
        mode.as_needed = b.as_needed;
    return mode;
}

// By the item of "libs".
static Map library_modes(const Closure *closure)
{
    Map modes = {0};
    EACH (member, closure->members) {
        LinkState state = {0};
        EACH (lib, (*member)->settings.lists[LIBS]) {
            if (link_state_apply_item(&state, *lib))
                continue;
            LinkMode *known = map_get(&modes, *lib);
            if (known)
                *known = stronger_mode(*known, state.mode);
            else
                map_put(&modes, *lib, memcpy(NEW(LinkMode), &state.mode, sizeof state.mode));
        }
    }
    return modes;
}

static bool find_libraries(Resolver *resolver, Closure *closure)
{
    const Map modes = library_modes(closure);
    Map seen = {0};
    EACH (member, closure->members) {
        const Settings *settings = &(*member)->settings;
        EACH (lib, settings->lists[LIBS]) {
            const LinkMode *mode = map_get(&modes, *lib);
            if (!mode || !map_add(&seen, *lib))
                continue;
            LinkedLibrary linked = {.written = *lib, .mode = *mode};
            if (!find_library(resolver, &linked, closure->lib_dirs, settings->origins[LIBS]))
                return false;
            PUSH(&closure->libraries, linked);
        }
    }
    return true;
}

// The linker looks for each library that another needs, and a stub does not go by its soname.
static void find_stubs(const Resolver *resolver, Closure *closure)
{
    EACH (shared, closure->shared) {
        const Closure *inner = &resolver->resolved->targets.items[(*shared)->index].closure;
        list_extend(&closure->stubs, inner->stubs);
        EACH (linked, inner->libraries)
            if (linked->library.is_stub)
                ADD(&closure->stubs, linked->library.path);
    }
    EACH (linked, closure->libraries)
        list_extend(&closure->stubs,
                    library_needed_stubs(resolver->toolchain, &linked->library, closure->lib_dirs));
    EACH (linked, closure->indirect)
        list_extend(&closure->stubs,
                    library_needed_stubs(resolver->toolchain, &linked->library, closure->lib_dirs));
    closure->stubs = list_unique(closure->stubs);
}

static void find_run_paths(const Toolchain *toolchain, Closure *closure)
{
    StrList folders = {0};
    EACH (shared, closure->shared)
        ADD(&folders, path_folder((*shared)->outputs.items[0]));
    EACH (linked, closure->libraries)
        if (linked->library.is_shared)
            ADD(&folders, path_folder(linked->library.path));
    if (closure->cudart == CUDART_SHARED)
        list_extend(&folders, toolchain->lib_folders);
    list_extend(&folders, closure->lib_dirs);
    folders = list_unique(folders);
    EACH (folder, folders)
        if (!folder_holds_stubs(*folder) && !folder_is_systems(*folder))
            ADD(&closure->run_paths, *folder);
}

static const char *as_lines(StrList flags)
{
    return str_format("\n%s\n", list_join(flags, "\n"));
}

static void add_flags(StrList *flags, StrList more)
{
    // Only whole runs are repeats: "-Xlinker" alone is not.
    if (more.count && !strstr(as_lines(*flags), as_lines(more)))
        list_extend(flags, more);
}

// An archive with its own device link holds the objects of its dependencies, which must not come twice.
static Map whole_archives(const Closure *closure)
{
    Map whole = {0};
    Map held = {0};
    EACH (member, closure->members) {
        if (!(*member)->whole_archive || map_get(&held, (*member)->name))
            continue;
        map_add(&whole, (*member)->name);
        if ((*member)->device_link)
            mark_absorbed(*member, &held);
    }
    return whole;
}

// The loader takes one library of each name, and separate projects know nothing of each other's names.
static bool check_sonames(const Resolver *resolver, const Target *target, const Closure *closure)
{
    Map by_name = {0};
    if (target->type == TARGET_SHARED)
        map_put(&by_name, target_soname(target), target);
    EACH (shared, closure->shared) {
        const char *name = target_soname(*shared);
        const Target *other = map_get(&by_name, name);
        if (other && other->part != (*shared)->part)
            return fail_at(resolver->scope->document, target->origin,
                           "target \"%s\" would load both \"%s\" and \"%s\" as %s", target->name, other->name,
                           (*shared)->name, name) ||
                   hint("give one of them another \"output\", or make it \"static\"");
        map_put(&by_name, name, *shared);
    }
    return true;
}

bool resolve_closure(Resolver *resolver, const Target *target, Closure *closure)
{
    Map reached = {0};
    mark_absorbed(target, &reached);
    PUSH(&closure->members, target);
    for (size_t i = target->all_deps.count; i-- > 0;) {
        const Target *dep = target->all_deps.items[i];
        if (map_get(&reached, dep->name))
            PUSH(&closure->members, dep);
        else if (dep->type == TARGET_SHARED)
            PUSH(&closure->shared, dep);
    }
    EACH (member, closure->members) {
        const Settings *settings = *member == target ? &target->settings : &(*member)->own_settings;
        list_extend(&closure->lib_dirs, settings->lists[LIB_DIRS]);
        list_extend(&closure->reads, settings->lists[INPUTS]);
        add_flags(&closure->link_flags, settings->lists[LINK_FLAGS]);
        add_flags(&closure->nvlink_flags, settings->lists[NVLINK_FLAGS]);
        if (closure->cudart == CUDART_UNSET)
            closure->cudart = settings->cudart;
    }
    closure->whole = whole_archives(closure);
    closure->lib_dirs = list_unique(closure->lib_dirs);
    closure->reads = list_unique(closure->reads);
    if (!check_sonames(resolver, target, closure) || !find_libraries(resolver, closure))
        return false;
    find_run_paths(resolver->toolchain, closure);
    resolve_indirect_libraries(resolver, closure);
    find_stubs(resolver, closure);
    return true;
}
