#include "run/folder/ignore.h"

#include "base/file.h"
#include "base/path.h"
#include "rules/emit/emit.h"

#include <string.h>

#define NAME ".gitignore"
#define EVERYTHING RULES_MARK ".\n*\n"
#define LIST_HEAD RULES_MARK ", which keeps this list up to date. The folder holds other files too.\n"

bool ignore_state(const Layout *layout)
{
    return file_update(layout_in_state(layout, NAME), bytes_of(EVERYTHING));
}

// From the build folder. A target's folder stands for all that is in it.
static StrList own_names(const Graph *graph, StrList written)
{
    StrList paths = list_copy(written);
    EACH (edge, graph->edges)
        if (edge->rule)
            list_extend(&paths, edge->outputs);
    StrList names = LIST(NAME, STATE_FOLDER, ".ninja_deps", ".ninja_lock", ".ninja_log");
    EACH (path, paths) {
        const char *name = path_below(*path, graph->layout->build_from_root);
        if (!name || str_equal(name, "."))
            continue;
        const Bytes start = {name, strcspn(name, "/")};
        if (bytes_are(start, LAST(names)) && str_ends(LAST(names), ".dir"))
            continue;
        const char *top = str_copy(start.data, start.size);
        ADD(&names, str_ends(top, ".dir") || str_equal(top, STATE_FOLDER) ? top : name);
    }
    return list_unique(names);
}

static bool holds_only(const Layout *layout, const char *folder, const Map *own)
{
    const StrList entries = folder_names(layout_in_build(layout, folder));
    EACH (entry, entries) {
        const char *name = path_join(folder, *entry);
        const char *path = layout_in_build(layout, name);
        if (map_get(own, name))
            continue;
        if (file_link_target(path) || !file_info(path).is_folder || !holds_only(layout, name, own))
            return false;
    }
    return true;
}

bool ignore_outputs(const Graph *graph, StrList written)
{
    const char *path = layout_in_build(graph->layout, NAME);
    const bool is_new = !file_name_is_taken(path);
    if (!is_new && !str_starts(str_or(file_text(path), ""), LIST_HEAD))
        return true;
    const StrList names = own_names(graph, written);
    Map own = {0};
    Buffer list = {0};
    buffer_add(&list, LIST_HEAD);
    EACH (name, names) {
        map_add(&own, *name);
        buffer_add_char(&list, '/');
        buffer_add_escaped(&list, *name, "\\*?[ ", '\\');
        buffer_add_char(&list, '\n');
    }
    if (is_new && holds_only(graph->layout, ".", &own))
        return file_update(path, bytes_of(EVERYTHING));
    return file_update(path, buffer_bytes(&list));
}
