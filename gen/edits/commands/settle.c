#include "edits/commands/settle.h"

#include "base/file.h"
#include "edits/changes/change.h"
#include "edits/guard/in_use.h"
#include "formats/ptx/marks.h"

static bool commit(Editable *editable, EditState state, const char **copy)
{
    *copy = store_save_copy(&editable->store, str_or(editable->on_disk, editable->text));
    return *copy && store_commit(&editable->store, state, editable->on_disk);
}

bool edits_reset(Editable *editable, const Merged *merged, Changes chosen, const char **copy)
{
    const char *base = str_or(editable->state.base, editable->compiled);
    EditState state = {base, str_or(editable->state.written, base), NULL, ""};
    state.text = state.written;
    if (merged) {
        const PtxModule *written = ptx_parse(editable->store.path, state.written);
        const PtxModule *text = ptx_parse(editable->store.path, editable->text);
        if (!written || !text)
            return false;
        const Changes touched = changes_between(written, text);
        const Changes dropped = with_own_helpers(written, touched, chosen);
        Changes rest = {0};
        EACH (change, touched)
            if (!changes_find(dropped, change->key))
                changes_add(&rest, change);
        state.text = changes_apply(written, rest);
    }
    return commit(editable, state, copy) && in_use_forget(editable->store.layout, editable->store.path);
}

bool edits_reset_orphan(const Layout *layout, const char *path, const char **copy)
{
    Editable editable;
    bool ok = editable_open(layout, path, true, &editable);
    if (ok && !editable.compiled) {
        *copy = store_save_copy(&editable.store, str_or(editable.text, ""));
        ok = *copy && file_remove(path);
    } else if (ok) {
        ok = edits_reset(&editable, NULL, (Changes){0}, copy);
    }
    store_close(&editable.store);
    return ok && in_use_forget(layout, path);
}

// `base_name` is NULL until the base has been saved.
static bool mark_stale(const Editable *editable, const Merged *merged, Change *change, const char **base_name)
{
    const char *base = merged->base->text.data;
    if (mark_values(change->comment, MARK_STALE).count || change_is_outdated(change))
        return true;
    if (!*base_name) {
        *base_name = store_copy_name(base);
        if (!store_save_copy(&editable->store, base))
            return false;
    }
    change->comment = with_mark(change->comment, MARK_STALE, *base_name);
    return true;
}

bool edits_settle(Editable *editable, const Merged *merged, Changes settled, Changes carried)
{
    Changes edits = {0};
    EACH (change, merged->edited)
        if (!changes_find(carried, change->key))
            changes_add(&edits, change);
    const char *base_name = NULL;
    EACH (change, merged->stale_edits) {
        Change waiting = *change;
        if (changes_find(settled, change->key))
            continue;
        if (changes_find(carried, change->key))
            return fail("%s has a stale edit of its own", change->title) ||
                   hint("merge, keep or reset that first");
        if (!mark_stale(editable, merged, &waiting, &base_name))
            return false;
        changes_add(&edits, &waiting);
    }
    EACH (change, carried) {
        Change fresh = *change;
        fresh.comment = without_marks(change->comment, MARK_STALE);
        // Nobody has edited it, so what a merge makes of it is the present code.
        if (!change_is_outdated(change))
            changes_add(&edits, &fresh);
    }
    const char *copy = NULL;
    return commit(editable, (EditState){editable->compiled, merged->written, merged_text(merged, edits), ""},
                  &copy);
}

bool edits_accept_file(Editable *editable)
{
    const char *copy = NULL;
    return commit(editable, (EditState){editable->compiled, editable->compiled, editable->text, ""}, &copy);
}

// A pin's changes are parsed one by one, so they can only be found by their text.
static bool names(const Change *user, const Change *helper)
{
    return user->item && helper->item && bytes_contain(user->item->text, helper->item->name);
}

void add_with_helpers(Changes *changes, const Change *carried, const Change *origin, Changes siblings,
                      const PtxModule *compiled)
{
    Changes reached = {0};
    changes_add(&reached, origin);
    Changes added = {0};
    EACH (sibling, siblings)
        if (sibling->item && !change_is_kernel(sibling) && !ptx_find(compiled, sibling->key) &&
            !change_old_item(sibling))
            changes_add(&added, sibling);
    for (size_t next = 0; next < reached.count; next++)
        EACH (helper, added)
            if (!changes_find(reached, helper->key) && names(&reached.items[next], helper))
                changes_add(&reached, helper);
    EACH (helper, added)
        if (changes_find(reached, helper->key) && !changes_find(*changes, helper->key) &&
            !str_equal(helper->key, origin->key))
            changes_add(changes, helper);
    changes_add(changes, carried);
}
