#include "adopt/wrapper/search.h"

#include "base/file.h"
#include "base/layout.h"
#include "base/path.h"
#include "base/program.h"

#include <dirent.h>
#include <sys/stat.h>

#define TOP_MARKS                                                                                            \
    ".git " STATE_FOLDER                                                                                     \
    " GNUmakefile makefile Makefile CMakeLists.txt meson.build setup.py pyproject.toml Cargo.toml configure"
#define BARREN_FOLDERS "node_modules site-packages __pycache__ CMakeScratch CMakeTmp meson-private"

static bool is_wrappers(const char *folder)
{
    return folder_has(folder, "deps.mk") && folder_has(folder, "units");
}

void search_add(const char *folder, Found *found)
{
    if (is_wrappers(folder))
        list_add_unique(&found->folders, path_real(folder));
    // Of the working folders that share one CUNINJA_DIR.
    const StrList parts = folder_names(path_join(folder, "for"));
    EACH (part, parts)
        search_add(str_format("%s/for/%s", folder, *part), found);
}

// Links count only at the top, where `build` often is one; elsewhere they lead to other projects, or in
// circles.
static StrList subfolders(const char *folder, bool follows_links)
{
    StrList paths = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return paths;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        const bool is_hidden = *entry->d_name == '.' && !str_equal(entry->d_name, STATE_FOLDER);
        if (entry->d_type == DT_REG || is_hidden || str_among(entry->d_name, BARREN_FOLDERS))
            continue;
        const char *path = path_join(folder, entry->d_name);
        const bool may_be_link =
            str_equal(entry->d_name, STATE_FOLDER) || (follows_links && str_starts(entry->d_name, "build"));
        if (entry->d_type == DT_DIR ||
            (file_info(path).is_folder && (may_be_link || !file_link_target(path))))
            ADD(&paths, path);
    }
    closedir(listing);
    list_sort(&paths);
    return paths;
}

void search_below(const char *top, Found *found)
{
    enum { MOST_FOLDERS = 20000 };
    StrList queue = LIST(path_real(top));
    if (is_wrappers(top)) {
        search_add(top, found);
        return;
    }
    for (size_t i = 0; i < queue.count && i < MOST_FOLDERS; i++) {
        ADD(&found->searched, queue.items[i]);
        const StrList paths = subfolders(queue.items[i], i == 0);
        EACH (path, paths) {
            if (str_equal(path_name(*path), PINS_FOLDER))
                list_add_unique(&found->pin_folders, *path);
            if (str_equal(path_name(*path), STATE_FOLDER))
                search_add(*path, found);
            else
                ADD(&queue, *path);
        }
    }
}

// All that lies in a home folder or in /tmp is not one project.
static bool is_common_ground(const char *folder)
{
    struct stat status;
    return str_equal(folder, "/") || str_equal(folder, path_real(str_or(environment_get("HOME"), "/"))) ||
           stat(folder, &status) != 0 || (status.st_mode & S_ISVTX);
}

static bool is_marked(const char *folder)
{
    const StrList marks = list_split(TOP_MARKS, " ");
    EACH (mark, marks)
        if (folder_has(folder, *mark))
            return true;
    return false;
}

bool search_has_makefile(const char *folder)
{
    return folder_has(folder, "GNUmakefile") || folder_has(folder, "makefile") ||
           folder_has(folder, "Makefile");
}

bool search_is_project(const char *folder)
{
    return !is_common_ground(folder) && (is_marked(folder) || folder_has(folder, "build.ninja"));
}

StrList search_tops(const char *folder)
{
    StrList tops = {0};
    for (; !is_common_ground(folder) && !folder_has(folder, "cuninja.json"); folder = path_folder(folder)) {
        if (!tops.count || is_marked(folder))
            ADD(&tops, folder);
        // A submodule's .git is a file.
        if (file_info(path_join(folder, ".git")).is_folder)
            break;
    }
    return tops;
}
