#include "run/watch/saves.h"

#include "base/file.h"
#include "base/path.h"
#include "edits/guard/store.h"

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

static bool build_has_taken(const Interests *interests, const char *path)
{
    const Input *input = map_get(&interests->by_path, path);
    if (input && input->editable_in)
        return guard_has_seen(input) && (interests->has_failed || !input->was_overtaken);
    // The user's own build may have read it earlier, with another compiler.
    return input && input->is_recorded && !input->is_behind && !interests->has_failed &&
           !interests->is_users_build;
}

static bool has_changed(const Interests *interests, const Map *before, const WatchSnapshot *now,
                        const char *path)
{
    const char *old = map_get(before, path);
    if (!map_get(&now->bystanders, path) && old)
        return !str_equal(old, map_get(&now->signatures, path));
    if (old || file_info(path).changed < interests->start)
        return false;
    return map_get(&interests->by_path, path) ||
           interests_cover(interests, path_folder(path), path_name(path));
}

StrList saves_during_build(const Interests *interests, const Map *before, const WatchSnapshot *now,
                           const Accesses *writes)
{
    StrList saves = {0};
    EACH (path, now->paths)
        if (has_changed(interests, before, now, *path) && !build_has_taken(interests, *path) &&
            !accesses_explain(writes, *path, interests->start))
            ADD(&saves, *path);
    EACH (input, interests->inputs) {
        const char *path = (*input)->path;
        if (map_get(before, path) && !file_exists(path) && !build_has_taken(interests, path))
            ADD(&saves, path);
    }
    return saves;
}
