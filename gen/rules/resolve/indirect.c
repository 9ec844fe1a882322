// The shared libraries that a prebuilt one needs. The linker finds them through the binary's run path, but
// the loader uses that only for what the binary names itself. So the binary must name them.
#include "rules/resolve/resolver.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/shared_object.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    Closure *closure;
    StrList folders;       // of the binary's run path
    const char *loaded_by; // the item of "libs" that is being followed
    Map visited;           // by path
} Walk;

// Folders in which to look for what a library needs.
typedef struct {
    StrList beside;    // those of its run path that start at $ORIGIN
    StrList absolute;  // the others, and those that it inherits
    StrList passed_on; // to the libraries that it loads
} RunPath;

static const SharedObject *object_at(Resolver *resolver, const char *path)
{
    if (!map_get(&resolver->shared_objects, path)) {
        const SharedObject object = shared_object_read(path);
        map_put(&resolver->shared_objects, path, memcpy(NEW(SharedObject), &object, sizeof object));
        ADD(&resolver->resolved->watched, path);
    }
    return map_get(&resolver->shared_objects, path);
}

static RunPath run_path_of(const Walk *walk, const char *path, const SharedObject *object, StrList inherited)
{
    RunPath run_path = {.passed_on = list_copy(inherited)};
    EACH (folder, object->run_path) {
        const char *way = run_path_from_origin(*folder);
        if (way)
            ADD(&run_path.beside, path_join(path_folder(path), way));
        else if (**folder == '/')
            ADD(&run_path.absolute, layout_path(walk->resolver->resolved->layout, *folder));
    }
    if (!object->has_runpath) {
        list_extend(&run_path.passed_on, run_path.beside);
        list_extend(&run_path.passed_on, run_path.absolute);
        list_extend(&run_path.absolute, inherited);
    }
    return run_path;
}

// What the build folder holds now says nothing about what it will hold.
static const char *find_in(const Walk *walk, StrList folders, const char *name)
{
    Resolved *resolved = walk->resolver->resolved;
    EACH (folder, folders) {
        const char *path = path_join(*folder, name);
        if (path_below(path_join(resolved->layout->root, path), resolved->layout->build))
            continue;
        if (file_info(path).is_regular && !folder_holds_stubs(*folder))
            return path;
        if (file_exists(*folder))
            ADD(&resolved->watched, *folder);
    }
    return NULL;
}

static StrList in_project(StrList first, StrList second)
{
    StrList all = list_copy(first);
    list_extend(&all, second);
    StrList folders = {0};
    EACH (folder, all)
        if (path_is_projects(*folder))
            ADD(&folders, *folder);
    return folders;
}

static void link_directly(const Walk *walk, const char *path)
{
    const Library library = library_by_path(walk->resolver->toolchain, path);
    PUSH(&walk->closure->indirect, {path, {.as_needed = SWITCH_OFF}, library, walk->loaded_by});
    if (!folder_is_systems(path_folder(path)))
        list_add_unique(&walk->closure->run_paths, path_folder(path));
}

// NULL if it is left to the system.
static const char *provide(const Walk *walk, const char *loader, RunPath own, const char *name)
{
    const char *path = find_in(walk, own.beside, name);
    if (path)
        return path;
    // An absolute way into the project leads nowhere once its libraries are installed.
    if (path_is_projects(loader))
        path = find_in(walk, in_project(own.absolute, walk->folders), name);
    const char *found_by_itself = path ? NULL : find_in(walk, own.absolute, name);
    if (found_by_itself)
        return found_by_itself;
    if (!path)
        path = find_in(walk, walk->folders, name);
    if (path)
        link_directly(walk, path);
    return path;
}

static void follow(Walk *walk, const char *path, StrList inherited)
{
    const Library library = library_by_path(walk->resolver->toolchain, path);
    if (library.in_toolkit || library.is_stub || folder_is_systems(path_folder(path)) ||
        !map_add(&walk->visited, path))
        return;
    const SharedObject *object = object_at(walk->resolver, path);
    const RunPath own = run_path_of(walk, path, object, inherited);
    EACH (name, object->needed) {
        if (strchr(*name, '/') || soname_is_systems(*name))
            continue;
        const char *needed = provide(walk, path, own, *name);
        if (needed)
            follow(walk, needed, own.passed_on);
    }
}

void resolve_indirect_libraries(Resolver *resolver, Closure *closure)
{
    const StrList folders = list_copy(closure->run_paths);
    EACH (linked, closure->libraries)
        if (linked->library.is_shared && !linked->library.is_unbuilt)
            follow(&(Walk){resolver, closure, folders, .loaded_by = linked->written}, linked->library.path,
                   (StrList){0});
}
