#include "base/glob.h"

#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#define WILDCARDS "*?["

typedef struct {
    StrList parts, found;
    StrList *watched;
    GlobSkip *skip;
} Search;

bool glob_is_pattern(const char *path)
{
    return strpbrk(path, WILDCARDS) && !file_exists(path);
}

void glob_watch(const char *path, StrList *watched)
{
    while (!file_exists(path) && !str_equal(path, path_folder(path)))
        path = path_folder(path);
    ADD(watched, path);
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool part_matches(const char *part, const char *name)
{
    return str_equal(part, name) || fnmatch(part, name, FNM_PERIOD | FNM_NOESCAPE) == 0;
}

static void walk(Search *search, const char *path, size_t depth)
{
    const FileInfo info = file_info(path);
    if (depth == search->parts.count && info.is_regular)
        PUSH(&search->found, path);
    if (depth == search->parts.count || !info.is_folder ||
        (!str_equal(path, ".") && search->skip && search->skip(path)))
        return;
    const char *part = search->parts.items[depth];
    const char *named = path_join(path, search->parts.items[depth]);
    if (!strpbrk(part, WILDCARDS) && file_exists(named)) {
        walk(search, named, depth + 1);
        return;
    }
    PUSH(search->watched, path);
    const bool any_depth = str_equal(part, "**");
    if (any_depth)
        walk(search, path, depth + 1);
    const StrList names = folder_names(path);
    EACH (name, names) {
        if (!part_matches(part, *name))
            continue;
        const char *child = path_join(path, *name);
        // Links could lead ** in a circle.
        if (!any_depth || !is_link(child))
            walk(search, child, depth + !any_depth);
    }
}

static StrList pattern_parts(const char *pattern)
{
    const StrList written = list_split(pattern, "/");
    StrList parts = {0};
    EACH (part, written) {
        const bool deep = str_starts(*part, "**");
        if (deep && !(parts.count && str_equal(LAST(parts), "**")))
            ADD(&parts, "**");
        // "**" at the end, and "**.cu", name files at any depth.
        if (!str_equal(*part, "**") || part == &LAST(written))
            ADD(&parts, *part + deep);
    }
    return parts;
}

StrList glob_search(const char *pattern, GlobSkip *skip, StrList *watched)
{
    Search search = {pattern_parts(pattern), {0}, watched, skip};
    walk(&search, *pattern == '/' ? "/" : ".", 0);
    EACH (path, search.found)
        *path = path_argument(*path);
    list_sort(&search.found);
    return list_unique(search.found);
}

static bool parts_match(StrList parts, size_t part, StrList names, size_t name)
{
    if (part == parts.count || name == names.count)
        return part == parts.count && name == names.count;
    if (str_equal(parts.items[part], "**"))
        return parts_match(parts, part + 1, names, name) || parts_match(parts, part, names, name + 1);
    return part_matches(parts.items[part], names.items[name]) &&
           parts_match(parts, part + 1, names, name + 1);
}

bool glob_matches(const char *pattern, const char *path)
{
    return path_below(path, pattern) ||
           (strpbrk(pattern, WILDCARDS) && parts_match(pattern_parts(pattern), 0, list_split(path, "/"), 0));
}
