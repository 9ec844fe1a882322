#include "watch/missed.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/store.h"

#include <stdlib.h>
#include <string.h>

static bool guard_has_seen(const Input *input)
{
    const Layout *layout = input->editable_in;
    if (!folder_enter(layout->root))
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
    if (interests->is_users_build && str_among(path_extension(path), ".o .a .so"))
        return true;
    // The user's own build may have read it earlier, with another compiler.
    return input && input->is_recorded && !input->is_behind && !interests->has_failed &&
           !interests->is_users_build;
}

// Nothing tells who has written a file. But a person does not save the same bytes, or in every build.
static bool is_habit(const Interests *interests, const char *path, const Map *earlier, Map *writes)
{
    enum { MOST_IN_A_ROW = 4, MOST_IF_OUT_OF_DATE = 16, DECIMAL = 10 };
    const char *hash = hash_file(path);
    char *earlier_hash = NULL;
    const size_t count = strtoul(str_or(map_get(earlier, path), "0"), &earlier_hash, DECIMAL) + 1;
    map_put(writes, path, str_format("%zu %s", count, hash));
    if (str_equal(str_trim(earlier_hash), hash))
        return true;
    const Input *input = map_get(&interests->by_path, path);
    const bool is_read = input && input->is_recorded && !input->is_behind && !interests->has_failed;
    // Such as a header with the date, which is made and then compiled.
    if (is_read && count > 1)
        return true;
    const size_t most = input && input->is_behind ? MOST_IF_OUT_OF_DATE : MOST_IN_A_ROW;
    if (count == most)
        warn("%s has changed during each of the last %zu builds, so the build seems to write it", path, most);
    return count >= most;
}

static bool has_changed(const Interests *interests, const Map *before, const Survey *now, const char *path)
{
    const char *old = map_get(before, path);
    if (!map_get(&now->bystanders, path) && old)
        return !str_equal(old, map_get(&now->signatures, path));
    if (old || file_info(path).changed < interests->start)
        return false;
    return map_get(&interests->by_path, path) ||
           interests_cover(interests, path_folder(path), path_name(path));
}

StrList missed_saves(const Interests *interests, const Map *before, const Survey *now, Map *writes)
{
    const Map earlier = *writes;
    *writes = (Map){0};
    StrList saves = {0};
    EACH (path, now->paths)
        if (has_changed(interests, before, now, *path) && !build_has_taken(interests, *path) &&
            !is_habit(interests, *path, &earlier, writes))
            ADD(&saves, *path);
    EACH (input, interests->inputs) {
        const char *path = (*input)->path;
        if (map_get(before, path) && !file_exists(path) && !build_has_taken(interests, path))
            ADD(&saves, path);
    }
    return saves;
}
