#include "base/glob.h"

#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

// A link's target can go, come or be another link that is repointed, with no trace in the link's own folder.
static void watch_links(const char *path, StrList *watched, size_t *hops)
{
    enum { MOST_HOPS = 40 }; // the kernel's limit
    for (; !str_among(path, ". /") && *hops < MOST_HOPS; path = path_folder(path)) {
        char text[PATH_MAX];
        const ssize_t size = readlink(path, text, sizeof text);
        if (size <= 0)
            continue;
        ++*hops;
        const char *folder = path_real(path_folder(path));
        const char *target = str_copy(text, (size_t)size);
        // Not path_join: a ".." after a link does not undo it.
        if (*target != '/')
            target = str_format("%s/%s", folder, target);
        ADD(watched, folder);
        glob_watch(path_real(path_folder(target)), watched);
        watch_links(target, watched, hops);
    }
}

// Above the project are busy folders such as /tmp, whose every change would cost a gen.
static bool is_outside(const char *path)
{
    return *path == '/' || path_below(path, "..");
}

static bool part_matches(const char *part, const char *name)
{
    return str_equal(part, name) || fnmatch(part, name, FNM_PERIOD | FNM_NOESCAPE) == 0;
}

static void walk(Search *search, const char *path, size_t depth)
{
    if (is_link(path))
        watch_links(path, search->watched, &(size_t){0});
    const FileInfo info = file_info(path);
    if (depth == search->parts.count && info.is_regular)
        PUSH(&search->found, path);
    if (depth == search->parts.count || !info.is_folder ||
        (!str_equal(path, ".") && search->skip && search->skip(path)))
        return;
    const char *part = search->parts.items[depth];
    const char *named = path_join(path, search->parts.items[depth]);
    if (!strpbrk(part, WILDCARDS) && file_exists(named)) {
        // A folder that goes is noticed by its own watch, or by that of one below it.
        const bool is_last = depth + 1 == search->parts.count;
        if (is_last || !is_outside(named) || !file_info(named).is_folder)
            PUSH(search->watched, path);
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
