#include "model/unit/manifest.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "model/unit/last_build.h"

#include <string.h>

#define DROPPED_FOLDER "dropped"

const char *manifest_path(const Layout *layout, const char *name)
{
    return path_join(layout_in_state(layout, "units"), name);
}

static Bytes text_of_units(Units units)
{
    Buffer text = {0};
    EACH (unit, units) {
        ArenaMark *mark = arena_mark();
        const char *line = unit_json(unit);
        arena_keep(mark);
        buffer_add(&text, line);
        buffer_add_char(&text, '\n');
        arena_release(mark);
    }
    return buffer_bytes(&text);
}

static void read_units(const char *path, const char *wanted, Units *units)
{
    for (Bytes rest = bytes_of(str_or(file_text(path), "")); rest.size;) {
        const Bytes line = line_next(&rest);
        Unit unit;
        if (bytes_contain(line, wanted) && unit_parse(line, &unit))
            PUSH(units, unit);
    }
}

static Units read_folder(const char *folder, const char *wanted)
{
    Units units = {0};
    const StrList names = folder_names(folder);
    EACH (name, names)
        if (**name != '.')
            read_units(path_join(folder, *name), wanted, &units);
    return units;
}

// Each with just those of its cubins that `units` lack.
static Units with_lost_cubins(Units earlier, Units units)
{
    Map known = {0};
    EACH (unit, units)
        EACH (cubin, unit->cubins)
            map_add(&known, cubin->path);
    Units lost = {0};
    EACH (unit, earlier) {
        Unit rest = *unit;
        rest.cubins = (UnitFiles){0};
        EACH (cubin, unit->cubins)
            if (!map_get(&known, cubin->path) && file_exists(cubin->path))
                PUSH(&rest.cubins, *cubin);
        if (rest.cubins.count)
            PUSH(&lost, rest);
    }
    return lost;
}

static bool note_dropped(const Layout *layout, const char *name, Units units)
{
    const char *path = path_join(layout_in_state(layout, DROPPED_FOLDER), name);
    Map known = {0};
    EACH (unit, units)
        EACH (ptx, unit->ptx)
            map_add(&known, ptx->path);
    Units earlier = {0};
    read_units(manifest_path(layout, name), "", &earlier);
    if (!last_build_note_removed(layout, with_lost_cubins(earlier, units)))
        return false;
    read_units(path, "", &earlier);
    Units dropped = {0};
    EACH (unit, earlier) {
        const UnitFiles files = unit->ptx;
        unit->ptx = (UnitFiles){0};
        EACH (ptx, files)
            if (map_add(&known, ptx->path) && file_exists(ptx->path))
                PUSH(&unit->ptx, *ptx);
        if (unit->ptx.count)
            PUSH(&dropped, *unit);
    }
    return dropped.count ? file_update(path, text_of_units(dropped)) : file_remove(path);
}

bool manifest_write(const Layout *layout, const char *name, Units units)
{
    ArenaMark *mark = arena_mark();
    const Bytes text = text_of_units(units);
    arena_keep(mark);
    const char *path = manifest_path(layout, name);
    const bool ok = file_holds(path, text) || (note_dropped(layout, name, units) && file_replace(path, text));
    arena_release(mark);
    return ok;
}

Units manifest_read(const Layout *layout, const char *mention)
{
    const char *wanted = mention ? json_text(cJSON_CreateString(mention)) : "";
    return read_folder(manifest_path(layout, "."), wanted);
}

Units manifest_dropped(const Layout *layout)
{
    return read_folder(layout_in_state(layout, DROPPED_FOLDER), "");
}
