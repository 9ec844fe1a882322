#include "adopt/wrapper/folder.h"

#include "adopt/wrapper/make_rules.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/pins/orphans.h"
#include "model/unit/manifest.h"
#include "rules/fresh/version.h"

#include <unistd.h>

// Holds the way from the folder to its owner.
#define OWNER "owner"
#define OWNER_LOCK "steps/owner.lock"

// NULL if there is none, or it has moved away.
static const char *owner_of(const char *folder)
{
    const char *way = str_or(file_text(path_join(folder, OWNER)), "");
    const char *owner = path_join(path_real(folder), way);
    const bool names_owner = *way && !str_equal(way, ".");
    if (names_owner && file_exists(owner))
        return owner;
    return NULL;
}

static bool has_other_owner(const Layout *layout)
{
    const char *owner = owner_of(layout->build);
    return owner && !str_equal(owner, layout->root);
}

Layout wrapper_layout(void)
{
    const Layout layout = layout_for_wrapper(".", str_or(environment_get("CUNINJA_DIR"), STATE_FOLDER));
    if (!has_other_owner(&layout))
        return layout;
    // The folders of a recursive make that share one CUNINJA_DIR each get a part of it.
    return layout_for_wrapper(
        ".", layout_in_state(&layout, str_concat("for/", hash_name(layout.root_from_build))));
}

Layout wrapper_layout_at(const char *folder)
{
    return layout_for_wrapper(str_or(owner_of(folder), "."), folder);
}

// A Makefile's `find` would take them. Only names that cuninja made: CUNINJA_DIR may hold the user's files
// too.
static bool remove_objects(Units units)
{
    EACH (unit, units) {
        if (!unit->object || !str_ends(unit->object, ".o"))
            continue;
        const char *folder = path_folder(unit->object);
        if (!file_remove(unit->object) || !file_remove(path_with_extension(unit->object, ".host.o")) ||
            !file_remove(path_join(folder, STUB_NAME)) ||
            !file_remove(path_join(folder, FATBIN_WRAPPER_NAME)))
            return false;
    }
    return true;
}

static bool take_this_version(const Layout *layout)
{
    if (folder_has_this_version(layout))
        return true;
    const int lock = file_lock(layout_in_state(layout, OWNER_LOCK));
    if (lock < 0)
        return false;
    const bool ok =
        folder_has_this_version(layout) ||
        (remove_objects(manifest_read(layout, NULL)) && remove_objects(manifest_dropped(layout)) &&
         make_rules_take_over(layout) && folder_take_this_version(layout));
    close(lock);
    return ok;
}

static bool claim(const Layout *layout)
{
    const int lock = file_lock(layout_in_state(layout, OWNER_LOCK));
    if (lock < 0)
        return false;
    const bool ok = has_other_owner(layout) ||
                    file_update(layout_in_state(layout, OWNER), bytes_of(layout->root_from_build));
    close(lock);
    return ok;
}

bool wrapper_prepare_folder(Layout *layout)
{
    if (!claim(layout))
        return false;
    const char *start = layout->start;
    *layout = wrapper_layout();
    layout->start = start;
    if (!claim(layout) || !take_this_version(layout) || !make_rules_write_head(layout))
        return false;
    return !str_equal(path_name(layout->build), STATE_FOLDER) ||
           file_update(layout_in_state(layout, ".gitignore"), bytes_of("*\n"));
}

// The audit cannot stop Make, which may be asked to clean. So the next compile is made to run, and that
// stops.
static bool stop_for_lost_orphans(const Layout *layout)
{
    return orphans_refuse_lost(layout, orphans_of_build(layout)) || make_rules_remake_all(layout);
}

bool wrapper_audit(const char *folder)
{
    const Layout layout = wrapper_layout_at(folder);
    bool has_changes = false;
    // A source that goes is a change, so a Make with nothing to do does not look for any.
    return folder_enter(layout.root) && take_this_version(&layout) &&
           make_rules_audit(&layout, &has_changes) &&
           (!has_changes || (wrapper_prune(&layout) && stop_for_lost_orphans(&layout)));
}

const char *wrapper_target(const Layout *layout, const char *output)
{
    return layout_source_name(layout, layout_path(layout, output));
}
