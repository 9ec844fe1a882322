// The nvcc wrapper is never told that a source has gone.
#include "adopt/wrapper/folder.h"

#include "adopt/wrapper/make_rules.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/pins/orphans.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// A source that cannot be reached just now is not gone.
static bool is_gone(const char *source)
{
    return source && access(source, F_OK) != 0 && errno == ENOENT;
}

static const char *folder_of(const Unit *unit)
{
    return path_folder(str_or(unit->object, str_or(unit->output, "")));
}

// Also those of architectures that are no longer built.
static StrList editable_files(const Unit *unit)
{
    const StrList names = folder_names(folder_of(unit));
    StrList paths = {0};
    EACH (ptx, unit->ptx)
        ADD(&paths, ptx->path);
    EACH (name, names)
        if (stored_ptx_arch(*name))
            list_add_unique(&paths, str_format("%s/%s", folder_of(unit), *name));
    return paths;
}

// The entry is how commands know where to look for the pins of a source that has gone.
static bool is_precious(const Layout *layout, const Unit *unit)
{
    EACH (ptx, unit->ptx)
        if (unit_pins(&(PinSearch){.layout = layout}, unit, ptx->arch).count)
            return true;
    const StrList paths = editable_files(unit);
    EACH (path, paths) {
        Changes edits = {0};
        if (!store_is_pristine(layout, *path) &&
            (!orphan_edits(layout, *path, NEUTRAL_MODULE_ID, &edits) || edits.count))
            return true;
    }
    return false;
}

static bool can_go(const Layout *layout, const Unit *unit)
{
    const char *inside = path_below(path_join(layout->root, folder_of(unit)), layout->build);
    return is_gone(unit->source) && inside && str_ends(inside, ".dir") && !is_precious(layout, unit);
}

static void remove_files(const Layout *layout, const Unit *unit, Map *ids)
{
    StrList paths = editable_files(unit);
    list_extend(&paths, unit->call.made);
    ADD(&paths, folder_of(unit));
    EACH (path, paths)
        map_add(ids, layout_step_id(layout, *path));
    folder_remove(folder_of(unit));
    const char *parent = path_folder(path_join(layout->root, folder_of(unit)));
    while (!str_equal(parent, layout->build) && rmdir(parent) == 0)
        parent = path_folder(parent);
}

static bool remove_records(const Layout *layout, const Map *ids)
{
    const StrList folders = LIST("steps", "edits", "in-use", "said");
    EACH (folder, folders) {
        const char *path = layout_in_state(layout, *folder);
        const StrList names = folder_names(path);
        EACH (name, names)
            if (map_get_bytes(ids, (Bytes){*name, strcspn(*name, ".")}) &&
                !file_remove(path_join(path, *name)))
                return false;
    }
    return true;
}

static bool prune_target(const Layout *layout, Units all, const char *target, Map *ids)
{
    Units kept = {0};
    EACH (unit, all) {
        if (!unit->source || !str_equal(unit->target, target))
            continue;
        if (can_go(layout, unit))
            remove_files(layout, unit, ids);
        else
            PUSH(&kept, *unit);
    }
    const char *name = hash_name(target);
    if (!manifest_write(layout, name, kept))
        return false;
    return kept.count || (make_rules_remove(layout, target) && file_remove(manifest_path(layout, name)));
}

bool wrapper_prune(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    StrList targets = {0};
    EACH (unit, units)
        if (can_go(layout, unit))
            list_add_unique(&targets, unit->target);
    Map ids = {0};
    EACH (target, targets)
        if (!prune_target(layout, units, *target, &ids))
            return false;
    return !targets.count || remove_records(layout, &ids);
}
