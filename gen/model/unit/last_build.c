#include "model/unit/last_build.h"

#include "base/file.h"
#include "base/identity.h"

#define ID "last-build/id"
#define REMOVED "last-build/removed"
#define REMOVED_SINCE "last-build/removed-since"

bool last_build_note(const Layout *layout)
{
    const char *path = layout_in_state(layout, ID);
    if (str_equal(file_text(path), build_id()))
        return true;
    const int lock = file_lock(str_concat(path, ".lock"));
    if (lock < 0)
        return false;
    const char *removed = layout_in_state(layout, REMOVED);
    const char *since = layout_in_state(layout, REMOVED_SINCE);
    const bool ok = str_equal(file_text(path), build_id()) ||
                    ((file_exists(since) ? file_rename(since, removed) : file_remove(removed)) &&
                     file_replace(path, bytes_of(build_id())));
    file_unlock(lock);
    return ok;
}

bool last_build_note_removed(const Layout *layout, Units units)
{
    const char *path = layout_in_state(layout, REMOVED_SINCE);
    Buffer text = {0};
    buffer_add(&text, str_or(file_text(path), ""));
    EACH (unit, units)
        buffer_format(&text, "%s\n", unit_json(unit));
    return !units.count || file_replace(path, buffer_bytes(&text));
}

bool last_build_note_link(const Layout *layout)
{
    return !file_exists(layout_in_state(layout, REMOVED_SINCE)) || last_build_note(layout);
}

LastBuild last_build_read(const Layout *layout)
{
    const char *path = layout_in_state(layout, ID);
    LastBuild build = {file_text(path), .time = file_info(path).changed};
    StrList lines = file_lines(layout_in_state(layout, REMOVED_SINCE));
    if (lines.count)
        build.id = NULL;
    else
        lines = file_lines(layout_in_state(layout, REMOVED));
    EACH (line, lines) {
        Unit unit;
        if (unit_parse(bytes_of(*line), &unit))
            PUSH(&build.removed, unit);
    }
    return build;
}
