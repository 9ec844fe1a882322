#include "ship/install/headers.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "model/project/files.h"
#include "model/project/sources.h"
#include "rules/fresh/reads.h"

#define BUILD_FILE                                                                                           \
    "^(CMakeLists\\.txt|(GNU)?[Mm]akefile.*|meson\\.build|BUILD(\\.bazel)?|cuninja\\.json)$|"                \
    "\\.(cmake|mk|in|am|o|a|d|so)$"

typedef struct {
    const InstallEntry *tree;
    StrList names; // of all its files, from its folder
    Map present, chosen;
} HeaderSearch;

static bool holds_packages(const char *folder)
{
    return file_exists(path_join(folder, "pkgconfig")) && file_exists(path_join(folder, "cmake"));
}

// An earlier install, under another prefix and with any of the usual library folders.
static bool is_installed_tree(const char *folder)
{
    if (!file_exists(path_join(folder, "include")))
        return false;
    StrList libdirs = LIST("lib", "lib64");
    const StrList below = folder_names(path_join(folder, "lib"));
    EACH (name, below)
        ADD(&libdirs, path_join("lib", *name));
    EACH (libdir, libdirs)
        if (holds_packages(path_join(folder, *libdir)))
            return true;
    return false;
}

// One without an extension, as Eigen has them, is known by its text.
static bool is_header(const char *path)
{
    enum { LARGEST = 16 * 1024 * 1024 };
    if (*path_extension(path))
        return source_is_header(path);
    return file_info(path).size < LARGEST && !str_starts(str_or(file_text(path), "#!"), "#!") &&
           str_matches(str_or(file_text(path), ""), "^#[ \t]*(include[ \t]*[<\"]|pragma once|endif)");
}

static const char *path_of(const HeaderSearch *search, const char *name)
{
    return path_join(search->tree->from, name);
}

// It follows links, as a compiler would. `open` holds the real paths of the folders above.
static void find_files(HeaderSearch *search, const char *folder, StrList open)
{
    if (list_has(open, path_real(path_of(search, folder))))
        return;
    open = list_copy(open);
    ADD(&open, path_real(path_of(search, folder)));
    const StrList names = folder_names(path_of(search, folder));
    EACH (each, names) {
        const char *name = path_join(folder, *each);
        const char *path = path_of(search, name);
        if (**each == '.')
            continue;
        if (file_info(path).is_folder && !folder_is_not_sources(path) && !is_installed_tree(path))
            find_files(search, name, open);
        else if (file_info(path).is_regular && map_add(&search->present, name))
            ADD(&search->names, name);
    }
}

static bool is_excluded(const HeaderSearch *search, const char *name)
{
    EACH (pattern, search->tree->excluded)
        if (glob_matches(*pattern, path_of(search, name)))
            return true;
    return false;
}

// What a header includes is a header too, whatever its name, as are templates in a .cu or a table in a .def.
static void choose_with_included(HeaderSearch *search, const char *name)
{
    if (!map_get(&search->present, name) || !map_add(&search->chosen, name))
        return;
    const StrList included = includes_of_source(path_of(search, name));
    EACH (other, included) {
        choose_with_included(search, path_join(path_folder(name), *other));
        choose_with_included(search, path_join(".", *other));
    }
}

static bool holds_sources(const HeaderSearch *search)
{
    EACH (name, search->names)
        if (source_language(*name) && source_language(*name) != LANGUAGE_PTX &&
            !map_get(&search->chosen, *name))
            return true;
    return false;
}

void headers_list(const InstallEntry *tree, const char *prefix, InstallEntries *files)
{
    HeaderSearch search = {.tree = tree};
    // The prefix may lie in a folder that is being copied.
    const bool is_prefix = str_equal(path_real(tree->from), path_real(prefix));
    find_files(&search, ".",
               LIST(path_real(path_join(prefix, "include")), is_prefix ? NULL : path_real(prefix)));
    EACH (name, search.names)
        if (is_header(path_of(&search, *name)) && !is_excluded(&search, *name))
            choose_with_included(&search, *name);
    const bool is_all_public = tree->kind == ENTRY_TREE && !holds_sources(&search);
    EACH (name, search.names) {
        const bool is_public =
            is_all_public && !str_matches(path_name(*name), BUILD_FILE) && !is_excluded(&search, *name);
        if (is_public || map_get(&search.chosen, *name))
            PUSH(files, {ENTRY_FILE, path_of(&search, *name), .to = path_join(tree->to, *name)});
    }
}
