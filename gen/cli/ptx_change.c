// `cuninja ptx pin`, `unpin`, `reset` and `keep`.
#include "base/file.h"
#include "base/path.h"
#include "cli/selection.h"
#include "cli/workspace.h"
#include "edits/guard.h"
#include "edits/in_use.h"

#include <stdio.h>
#include <unistd.h>

// Sets `acted` if there was anything to do.
typedef bool Action(const Workspace *workspace, Editable *editable, bool *acted);

static bool for_each_file(const Options *options, Action *action, bool needs_current_ptx, bool *acted)
{
    Workspace workspace;
    Selection selection = {0};
    if (!workspace_open(options, true, &workspace) ||
        !workspace_select(&workspace, options, true, &selection) ||
        (needs_current_ptx && !workspace_refresh(&workspace, &selection)))
        return false;
    EACH (selected, selection) {
        Editable editable;
        const bool ok = editable_open(&workspace.folder.layout, selected->ptx.path, false, &editable) &&
                        editable_describe(&editable) && action(&workspace, &editable, acted);
        store_close(&editable.store);
        if (!ok)
            return false;
    }
    return true;
}

static bool reopen(Editable *editable)
{
    const EditStore store = editable->store;
    store_close(&store);
    return editable_open(store.layout, store.path, false, editable) && editable_describe(editable);
}

// What still stands in the way is for the next build to refuse.
static bool settle_if_possible(Editable *editable)
{
    if (!reopen(editable))
        return false;
    if (editable->compiled && !guard_open_file(editable, false))
        note("the next build will still stop; `cuninja ptx status` says why");
    return file_touch(editable->store.path);
}

static bool remove_pin(const Workspace *workspace, const Editable *editable)
{
    const char *text = file_text(editable->pin_path);
    const char *copy = NULL;
    if (!text || !store_save_copy(&editable->store, text, &copy) || !file_sync(copy) ||
        unlink(editable->pin_path) != 0)
        return fail_system("cannot remove %s", editable->pin_path);
    for (const char *folder = path_folder(editable->pin_path); rmdir(folder) == 0;)
        folder = path_folder(folder);
    printf("removed %s; a copy is at %s\n", workspace_shown(workspace, editable->pin_path),
           workspace_shown(workspace, copy));
    return true;
}

static bool pin(const Workspace *workspace, Editable *editable, bool *acted)
{
    Merged merged;
    if (!guard_open_file(editable, false) || !reopen(editable) || !editable_merge(editable, false, &merged))
        return false;
    *acted |= merged.edited.count || merged.reverted.count || merged.pinned.count;
    if (!merged.edited.count && !merged.reverted.count)
        return true;
    if (merged.skipped.count || (!editable->pin_text && file_exists(editable->pin_path)))
        return fail("%s holds changes that this build does not use, and a new pin would lose them",
                    editable->pin_path) ||
               hint("build with the pin in use, or remove it first: %s", editable_command(editable, "unpin"));
    const Pin made = {ptx_toolkit(merged.compiled), editable->unit.options, editable->unit.module_id,
                      changes_between(merged.compiled, merged.result, editable->unit.module_id)};
    if (!made.changes.count)
        return remove_pin(workspace, editable) && settle_if_possible(editable);
    if (!file_update(editable->pin_path, bytes_of(pin_text(&made))) || !file_sync(editable->pin_path))
        return false;
    printf("pinned %s in %s\n", list_join(changes_titles(made.changes), ", "),
           workspace_shown(workspace, editable->pin_path));
    return settle_if_possible(editable);
}

static bool unpin(const Workspace *workspace, Editable *editable, bool *acted)
{
    const bool pinned = file_exists(editable->pin_path);
    *acted |= pinned;
    return !pinned || (remove_pin(workspace, editable) && settle_if_possible(editable));
}

static bool reset(const Workspace *workspace, Editable *editable, bool *acted)
{
    const char *base = editable->state.base ? editable->state.base : editable->compiled;
    const char *written = editable->state.base ? editable->state.written : base;
    const char *copy = NULL;
    if (!base || str_equal(editable->text, written))
        return true;
    *acted = true;
    if (!store_save_copy(&editable->store, editable->on_disk ? editable->on_disk : editable->text, &copy) ||
        !store_commit(&editable->store, (EditState){base, written, written, ""}, editable->on_disk))
        return false;
    printf("dropped the edit of %s; a copy is at %s\n", editable_label(editable),
           workspace_shown(workspace, copy));
    return in_use_forget(editable->store.layout, editable->store.path) && settle_if_possible(editable);
}

static bool keep(const Workspace *workspace, Editable *editable, bool *acted)
{
    (void)workspace;
    Merged merged = {0};
    if (editable->state.base && !editable_merge(editable, false, &merged))
        return false;
    if (editable->state.base && !merged.stale_edits.count && !merged.stale_pins.count)
        return true;
    *acted = true;
    if (!guard_open_file(editable, true))
        return false;
    StrList titles = changes_titles(merged.stale_edits);
    list_extend(&titles, changes_titles(merged.stale_pins));
    printf("kept %s of %s against the compiler's new PTX\n",
           titles.count ? list_join(titles, ", ") : "the edit", editable_label(editable));
    return file_touch(editable->store.path);
}

static bool change(const Options *options, Action *action, const char *missing)
{
    bool acted = false;
    if (!for_each_file(options, action, action == pin || action == keep, &acted))
        return false;
    const char *source = options->operands.items[0];
    if (!acted && action == pin)
        return fail("%s has no %s", source, missing) ||
               hint("`cuninja ptx path %s` names the files to edit", source);
    if (!acted)
        note("%s has no %s", source, missing);
    return true;
}

bool command_ptx_pin(const Options *options)
{
    return change(options, pin, "hand edit to pin");
}

bool command_ptx_unpin(const Options *options)
{
    return change(options, unpin, "pin");
}

bool command_ptx_reset(const Options *options)
{
    return change(options, reset, "hand edit");
}

bool command_ptx_keep(const Options *options)
{
    return change(options, keep, "stale edit or pin");
}
