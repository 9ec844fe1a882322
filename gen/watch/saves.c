// Tells a save during a build, which calls for another, from the build's own writes, which must not.
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/store.h"
#include "model/probe/accesses.h"
#include "watch/snapshot.h"

static bool guard_has_seen(const Input *input)
{
    const Layout *layout = input->editable_in;
    FOLDER_VISIT(visit, layout->root);
    if (!visit.is_inside)
        return false;
    const char *path = layout_path(layout, input->path);
    if (store_is_pristine(layout, path))
        return true;
    EditStore store;
    const bool has_seen = store_open(layout, path, &store) && str_equal(store.state.text, file_text(path));
    store_close(&store);
    return has_seen;
}

static bool build_has_taken(const WatchList *watch_list, const char *path)
{
    const Input *input = map_get(&watch_list->by_path, path);
    if (input && input->editable_in)
        return guard_has_seen(input) && (watch_list->has_failed || !input->was_overtaken);
    // The user's own build may have read it earlier, with another compiler.
    return input && input->is_recorded && !input->is_behind && !watch_list->has_failed &&
           !watch_list->is_users_build;
}

static bool has_changed(const WatchList *watch_list, const Map *before, const WatchSnapshot *now,
                        const char *path)
{
    const char *old = map_get(before, path);
    if (!map_get(&now->bystanders, path) && old)
        return !str_equal(old, map_get(&now->signatures, path));
    if (old || file_info(path).changed < watch_list->start)
        return false;
    return map_get(&watch_list->by_path, path) ||
           watch_list_covers(watch_list, path_folder(path), path_name(path));
}

StrList saves_during_build(const WatchList *watch_list, const Map *before, const WatchSnapshot *now,
                           const Accesses *writes)
{
    StrList saves = {0};
    EACH (path, now->paths)
        if (has_changed(watch_list, before, now, *path) && !build_has_taken(watch_list, *path) &&
            !accesses_explain(writes, *path, watch_list->start))
            ADD(&saves, *path);
    EACH (input, watch_list->inputs) {
        const char *path = (*input)->path;
        if (map_get(before, path) && !file_exists(path) && !build_has_taken(watch_list, path))
            ADD(&saves, path);
    }
    return saves;
}
