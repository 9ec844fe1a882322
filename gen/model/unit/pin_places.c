#include "model/unit/pin_places.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "model/toolchain/names.h"

#include <string.h>

// A generated source has no place in the tree, so its pins go by its name in the build folder.
#define GENERATED "@build"

typedef struct {
    StrList roots;
    const char *home;
    const char *build;   // the build folder that the sources lie in, or NULL
    StrList filled;      // the roots that have a ptx/
    const Layout *owner; // of the project that the sources belong to
} Above;

static StrList folders_upward(const char *folder)
{
    StrList folders = LIST(folder);
    while (!str_equal(LAST(folders), "/"))
        ADD(&folders, path_folder(LAST(folders)));
    return folders;
}

static const char *repository_of(const char *folder)
{
    const StrList folders = folders_upward(folder);
    EACH (each, folders)
        if (folder_has(*each, ".git"))
            return *each;
    return NULL;
}

static const char *meson_tree(const char *folder)
{
    const cJSON *info = json_load(path_join(folder, "meson-info/meson-info.json"));
    const char *tree = json_string(json_get(info, "directories"), "source");
    // Meson writes that file only at the end of its first setup.
    return tree && *tree == '/' ? tree : path_folder(folder);
}

// The source tree that `folder` is the build folder of; NULL if it is none.
static const char *tree_built_in(const Layout *layout, const char *folder)
{
    if (str_equal(folder, layout->build))
        return layout->root;
    if (folder_has(folder, "meson-private"))
        return meson_tree(folder);
    const StrList cache = file_lines(path_join(folder, "CMakeCache.txt"));
    EACH (line, cache) {
        const char *tree = str_after(*line, "CMAKE_HOME_DIRECTORY:INTERNAL=");
        if (tree && !path_below(tree, folder))
            return tree;
    }
    return NULL;
}

static const char *home_of(const Layout *layout, const char *folder)
{
    const char *repository = repository_of(folder);
    // The nvcc wrapper may run anywhere, even above the repository.
    const bool root_is_projects = layout->kind.root_is_project || !repository || repository_of(layout->root);
    if (path_below(folder, layout->root) && root_is_projects)
        return layout->root;
    return str_or(repository, folder);
}

static Above look_above(const Layout *layout, const char *folder)
{
    const StrList folders = folders_upward(folder);
    size_t in_project = 1;
    for (size_t i = 0; i < folders.count; i++) {
        const char *tree = tree_built_in(layout, folders.items[i]);
        if (tree)
            return (Above){LIST(tree), tree, .build = folders.items[i]};
        if (str_equal(folders.items[i], layout->root) || folder_has(folders.items[i], ".git"))
            in_project = i + 1;
    }
    // Beyond the project, a ptx/ counts if it is there, but nothing waits for one to come.
    Above above = {.home = home_of(layout, folder)};
    for (size_t i = 0; i < folders.count; i++)
        if (i < in_project || folder_has(folders.items[i], PINS_FOLDER))
            ADD(&above.roots, folders.items[i]);
    return above;
}

// The project with the nearest root or build folder above `folder`; else the outermost.
static const Layout *owner_of(PinSearch *search, const char *folder)
{
    if (!search->subprojects)
        search->subprojects = subproject_roots_read(search->layout);
    const StrList folders = folders_upward(folder);
    EACH (each, folders) {
        if (str_equal(*each, search->layout->root) || str_equal(*each, search->layout->build))
            break;
        EACH (project, *search->subprojects)
            if (str_equal(*each, project->root) || str_equal(*each, project->build))
                return project;
    }
    return search->layout;
}

static const Above *above_source(PinSearch *search, const char *source)
{
    const char *folder = path_folder(path_join(search->layout->root, source));
    Above *above = map_get(&search->above, folder);
    if (!above) {
        above = NEW(Above);
        const Layout *owner = owner_of(search, folder);
        *above = look_above(owner, folder);
        above->owner = owner;
        EACH (root, above->roots)
            if (folder_has(*root, PINS_FOLDER))
                ADD(&above->filled, *root);
        map_put(&search->above, folder, above);
    }
    return above;
}

StrList pin_roots(PinSearch *search, const char *source)
{
    return above_source(search, source)->roots;
}

bool source_is_generated(PinSearch *search, const char *source)
{
    return above_source(search, source)->build;
}

bool source_is_subprojects(PinSearch *search, const char *source)
{
    return above_source(search, source)->owner != search->layout;
}

static const char *folder_below(const Layout *layout, const Above *above, const char *root,
                                const char *source)
{
    const char *path = path_join(layout->root, source);
    const char *name =
        above->build ? path_join(GENERATED, path_below(path, above->build)) : path_below(path, root);
    const char *folder = str_format("%s/%s" PINS_ENDING, path_join(root, PINS_FOLDER), name);
    return path_local(layout->root, folder);
}

static StrList folders_below(const Layout *layout, const Above *above, StrList roots, const char *source)
{
    StrList folders = {0};
    EACH (root, roots)
        ADD(&folders, folder_below(layout, above, *root, source));
    return folders;
}

StrList pin_folders(PinSearch *search, const char *source)
{
    const Above *above = above_source(search, source);
    return folders_below(search->layout, above, above->roots, source);
}

StrList likely_pin_folders(PinSearch *search, const char *source)
{
    const Above *above = above_source(search, source);
    return folders_below(search->layout, above, above->filled, source);
}

const char *pin_home(PinSearch *search, const char *source)
{
    const StrList folders = pin_folders(search, source);
    EACH (folder, folders)
        if (pins_in(LIST(*folder), NULL).count)
            return *folder;
    const Above *above = above_source(search, source);
    return folder_below(search->layout, above, above->home, source);
}

StrList pins_in(StrList folders, const char *arch)
{
    StrList pins = {0};
    EACH (folder, folders) {
        const StrList names = folder_names(*folder);
        EACH (name, names) {
            const char *own = **name == '.' ? NULL : stored_ptx_arch(*name);
            if (own && (!arch || str_equal(own, arch)))
                ADD(&pins, path_join(*folder, *name));
        }
    }
    return pins;
}

StrList unit_pins(PinSearch *search, const Unit *unit, const char *arch)
{
    StrList pins = pins_in(likely_pin_folders(search, unit->source), arch);
    const char *format_1 = unit_pin_path(unit, arch);
    if (file_exists(format_1))
        ADD(&pins, format_1);
    return pins;
}

const char *pin_file_name(const char *function, const char *arch, const char *digest)
{
    enum { LONGEST_NAME = 80, DIGITS = 8 };
    return str_format("%.*s.%s.%.*s.ptx", LONGEST_NAME, str_identifier(function), arch, DIGITS, digest);
}

// Where generated sources lie.
static const char *generated_home(const Layout *layout)
{
    return layout->kind.root_is_project ? layout->build : layout->root;
}

const char *pin_folder_source(PinSearch *search, const char *root, const char *folder)
{
    const Layout *layout = search->layout;
    const char *name = path_below(path_join(layout->root, folder), path_join(root, PINS_FOLDER));
    name = str_copy(name, strlen(name) - strlen(PINS_ENDING));
    const char *generated = str_after(name, GENERATED "/");
    if (generated)
        return path_join(generated_home(owner_of(search, root)), generated);
    return path_join(root, name);
}

const char *pin_flags(PinSearch *search, const char *source, StrList flags)
{
    const Layout *layout = search->layout;
    const Above *above = above_source(search, source);
    const char *tree = str_or(repository_of(above->home), above->home);
    // Wherever it is vendored.
    if (above->owner != layout)
        tree = above->owner->root;
    const char *build = generated_home(above->owner);
    cJSON *list = cJSON_CreateArray();
    EACH (flag, flags) {
        const char *portable = *flag;
        if (!path_below(above->home, build))
            portable = str_replace(portable, build, GENERATED);
        if (!str_equal(tree, "/"))
            portable = str_replace(portable, tree, ".");
        cJSON_AddItemToArray(list, cJSON_CreateString(portable));
    }
    return json_text(list);
}
