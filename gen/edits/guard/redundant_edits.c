// Edits whose code the compiler has come to make itself, perhaps only for a while.
#include "edits/guard/versions.h"
#include "formats/ptx/marks.h"

static bool makes_same_code(const PtxModule *module, const Change *change)
{
    const PtxItem *item = ptx_find(module, change->key);
    return item && str_equal(canonical_text(module, item), canonical_text(change->module, change->item));
}

static bool absorb(const Versions *versions, Change *change)
{
    const char *base = versions->base->text.data;
    if (mark_values(change->comment, MARK_STALE).count) {
        change->comment = with_mark_in_place_of(change->comment, MARK_ABSORBED, MARK_STALE);
        return true;
    }
    if (makes_same_code(versions->base, change) || makes_same_code(versions->written, change))
        return true;
    change->comment = with_mark(change->comment, MARK_ABSORBED, store_copy_name(base));
    return store_save_copy(versions->store, base);
}

static bool follow_compiler(const Versions *versions, Change *change)
{
    if (!mark_values(change->comment, MARK_ABSORBED).count)
        return !makes_same_code(versions->compiled, change) || absorb(versions, change);
    // A further edit is made on the base that has caught up.
    if (!makes_same_code(versions->base, change))
        change->comment = without_marks(change->comment, MARK_ABSORBED);
    else if (!makes_same_code(versions->compiled, change))
        change->comment = with_mark_in_place_of(change->comment, MARK_STALE, MARK_ABSORBED);
    return true;
}

// An editor that has not reloaded the file saves the edit without its mark.
static void restore_lost_marks(Versions *versions)
{
    if (!mark_values(versions->seen->text.data, MARK_ABSORBED).count)
        return;
    const Changes seen = changes_between(versions->written, versions->seen);
    EACH (change, seen) {
        if (!mark_values(change->comment, MARK_ABSORBED).count || changes_find(versions->edits, change->key))
            continue;
        changes_add(&versions->edits, change);
        versions->is_marked = true;
    }
}

bool mark_absorbed_edits(Versions *versions)
{
    restore_lost_marks(versions);
    if (versions->compiled == versions->base)
        return true;
    EACH (change, versions->edits) {
        const char *comment = change->comment;
        if (!change->item || mark_values(comment, MARK_OUTDATED).count)
            continue;
        if (!follow_compiler(versions, change))
            return false;
        versions->is_marked |= !str_equal(comment, change->comment);
    }
    return true;
}
