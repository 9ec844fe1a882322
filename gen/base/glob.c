#include "base/glob.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WILDCARDS "*?["

typedef struct Entry Entry;

// A path, and what the disk has said of it.
struct Entry {
    const char *path;
    bool is_regular, is_folder, is_link;
    bool is_searched; // a folder that is not skipped
    bool is_readable, is_watched, is_listed, has_subfolders_listed;
    GlobIndex listing;
    Map children;            // Entry by name
    VEC(Entry *) subfolders; // those that ** enters
};

typedef struct {
    Globber *globber;
    StrList parts, found;
} GlobSearch;

bool glob_has_wildcard(const char *text)
{
    return strpbrk(text, WILDCARDS);
}

bool glob_is_pattern(const char *path)
{
    return glob_has_wildcard(path) && !file_exists(path);
}

void glob_watch(const char *path, StrList *watched)
{
    while (!file_exists(path) && !str_equal(path, path_folder(path)))
        path = path_folder(path);
    ADD(watched, path);
}

// A link's target can go, come or be another link that is repointed, with no trace in the link's own folder.
static void watch_links(const char *path, StrList *watched, size_t *hops)
{
    enum { MOST_HOPS = 40 }; // the kernel's limit
    for (; !str_among(path, ". /") && *hops < MOST_HOPS; path = path_folder(path)) {
        const char *target = file_link_target(path);
        if (!target)
            continue;
        ++*hops;
        const char *folder = path_real(path_folder(path));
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

// Compares the first `limit` bytes of two strings, or the last.
typedef int GlobComparison(const char *a, const char *b, size_t limit);

static int compare_ends(const char *a, const char *b, size_t limit)
{
    size_t a_size = strlen(a);
    size_t b_size = strlen(b);
    for (; limit; limit--) {
        if (!a_size || !b_size)
            return (int)a_size - (int)b_size;
        const int order = (unsigned char)a[--a_size] - (unsigned char)b[--b_size];
        if (order)
            return order;
    }
    return 0;
}

static int order_by_end(const void *a, const void *b)
{
    return compare_ends(*(const char *const *)a, *(const char *const *)b, SIZE_MAX);
}

// The position of the first name whose comparison with `text` is at least `least`.
static size_t bisect(StrList sorted, GlobComparison *compare, Bytes text, int least)
{
    size_t low = 0;
    size_t high = sorted.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare(sorted.items[middle], text.data, text.size) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static StrList equal_range(StrList sorted, GlobComparison *compare, Bytes text)
{
    const size_t first = bisect(sorted, compare, text, 0);
    return (StrList){sorted.items + first, bisect(sorted, compare, text, 1) - first, 0};
}

StrList glob_candidates(GlobIndex *index, const char *pattern)
{
    if (!index->names.count)
        return (StrList){0};
    if (index->by_start.count != index->names.count) {
        list_extend(&index->by_start, list_tail(index->names, index->by_start.count));
        list_extend(&index->by_end, list_tail(index->names, index->by_end.count));
        list_sort(&index->by_start);
        qsort(index->by_end.items, index->by_end.count, sizeof *index->by_end.items, order_by_end);
    }
    // The plain end stops at a slash, since "**/" may stand for nothing.
    const char *end = pattern + strlen(pattern);
    while (end > pattern && !strchr(WILDCARDS "]/", end[-1]))
        end--;
    const StrList starting =
        equal_range(index->by_start, strncmp, (Bytes){pattern, strcspn(pattern, WILDCARDS)});
    const StrList ending = equal_range(index->by_end, compare_ends, bytes_of(end));
    if (starting.count < ending.count)
        return starting;
    return ending;
}

static Entry *entry_at(Globber *globber, const char *path)
{
    Entry *entry = map_get(&globber->entries, path);
    if (entry)
        return entry;
    const FileInfo info = file_info(path);
    entry = NEW(Entry);
    *entry = (Entry){path, info.is_regular, info.is_folder, .is_link = file_link_target(path)};
    if (entry->is_link)
        watch_links(path, globber->watched, &(size_t){0});
    if (entry->is_folder) {
        const bool skipped = globber->skip && !str_equal(path, ".") && globber->skip(path);
        entry->is_searched = !skipped;
        entry->is_readable = access(path, R_OK) == 0;
    }
    map_put(&globber->entries, path, entry);
    return entry;
}

static Entry *child_named(Globber *globber, Entry *folder, const char *name)
{
    Entry *child = map_get(&folder->children, name);
    if (!child) {
        child = entry_at(globber, path_join(folder->path, name));
        map_put(&folder->children, name, child);
    }
    return child;
}

static void watch_folder(Globber *globber, Entry *folder)
{
    if (!folder->is_watched)
        ADD(globber->watched, folder->path);
    folder->is_watched = true;
}

static void list_folder(Globber *globber, Entry *folder)
{
    watch_folder(globber, folder);
    if (!folder->is_listed)
        folder->listing.names = folder_names(folder->path);
    folder->is_listed = true;
}

static void list_subfolders(Globber *globber, Entry *folder)
{
    if (folder->has_subfolders_listed)
        return;
    folder->has_subfolders_listed = true;
    list_folder(globber, folder);
    EACH (name, folder->listing.names) {
        const char *path = path_join(folder->path, *name);
        // Links could lead ** in a circle.
        if (**name != '.' && file_info(path).is_folder && !file_link_target(path))
            PUSH(&folder->subfolders, entry_at(globber, path));
    }
}

static void walk(GlobSearch *search, Entry *entry, size_t depth);

// Needs no listing, which a folder that can only be passed through does not give.
static void walk_plain_part(GlobSearch *search, Entry *folder, size_t depth)
{
    Entry *child = child_named(search->globber, folder, search->parts.items[depth]);
    // A folder that goes is noticed by its own watch, or by that of one below it.
    const bool leads_on = depth + 1 < search->parts.count && child->is_folder;
    if (!leads_on || !is_outside(child->path))
        watch_folder(search->globber, folder);
    walk(search, child, depth + 1);
}

static void walk(GlobSearch *search, Entry *entry, size_t depth)
{
    if (depth == search->parts.count) {
        if (entry->is_regular)
            ADD(&search->found, path_argument(entry->path));
        return;
    }
    if (!entry->is_searched)
        return;
    const char *part = search->parts.items[depth];
    if (str_equal(part, "**")) {
        list_subfolders(search->globber, entry);
        walk(search, entry, depth + 1);
        EACH (subfolder, entry->subfolders)
            walk(search, *subfolder, depth);
        return;
    }
    // One listing takes less room than an entry for each of many missing names.
    enum { MOST_SINGLE_LOOKUPS = 8 };
    if (entry->is_watched && entry->children.count > MOST_SINGLE_LOOKUPS)
        list_folder(search->globber, entry);
    const bool listing_tells = entry->is_listed && entry->is_readable && !str_among(part, ". ..");
    if (!glob_has_wildcard(part) && !listing_tells) {
        walk_plain_part(search, entry, depth);
        return;
    }
    list_folder(search->globber, entry);
    const StrList names = glob_candidates(&entry->listing, part);
    EACH (name, names)
        if (part_matches(part, *name))
            walk(search, child_named(search->globber, entry, *name), depth + 1);
}

static StrList pattern_parts(const char *pattern)
{
    const StrList written = list_split(pattern, "/");
    StrList parts = {0};
    EACH (part, written) {
        const bool deep = str_starts(*part, "**");
        const bool follows_deep = parts.count && str_equal(LAST(parts), "**");
        if (deep && !follows_deep)
            ADD(&parts, "**");
        // "**" at the end, and "**.cu", name files at any depth.
        if (!str_equal(*part, "**") || part == &LAST(written))
            ADD(&parts, *part + deep);
    }
    return parts;
}

StrList glob_search(Globber *globber, const char *pattern)
{
    GlobSearch search = {globber, pattern_parts(pattern), {0}};
    walk(&search, entry_at(globber, *pattern == '/' ? "/" : "."), 0);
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
           (glob_has_wildcard(pattern) && parts_match(pattern_parts(pattern), 0, list_split(path, "/"), 0));
}
