#include "edits/changes/compose.h"

#include "base/hash.h"
#include "edits/changes/change.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"

static const PtxModule *parse_unless_known(const char *path, const char *text, const PtxModule *known)
{
    if (!known)
        return NULL;
    if (str_equal(text, known->text.data))
        return known;
    return ptx_parse(path, text);
}

// In the pins' order, an edit takes the place of the pinned change that it beats.
const char *merged_text(const Merged *merged, Changes edits)
{
    const Changes pinned = merged->pins.in_force;
    Changes combined = {0};
    EACH (change, edits)
        if (!ptx_find(merged->compiled, change->key) && !changes_find(pinned, change->key))
            changes_add(&combined, change);
    EACH (change, pinned) {
        const Change *edit = changes_find(edits, change->key);
        if (edit || !changes_find(merged->reverted, change->key))
            changes_add(&combined, edit ? edit : change);
    }
    EACH (change, edits)
        if (!changes_find(combined, change->key))
            changes_add(&combined, change);
    return changes_apply(merged->compiled, combined);
}

// An edit that a pin or the compiler has caught up with is no edit any more.
static void drop_caught_up(Merged *merged, Changes remaining)
{
    const Changes edited = merged->edited;
    merged->edited = (Changes){0};
    EACH (change, edited) {
        const Change *pinned = changes_find(merged->pins.in_force, change->key);
        if (changes_find(remaining, change->key))
            changes_add(&merged->edited, change);
        else if (pinned)
            changes_add(&merged->pinned, pinned);
    }
}

const char *replaced_pin_name(const Change *change)
{
    return str_format("%s in %s", key_symbol(change->key), change->pin->path);
}

static void sort_pinned(const MergeInput *input, Changes all, Changes touched, Merged *merged)
{
    EACH (change, merged->pins.in_force) {
        if (!changes_find(touched, change->key))
            changes_add(&merged->pinned, change);
        else if (!changes_find(all, change->key))
            changes_add(&merged->reverted, change);
    }
    Map replaced = {0};
    const StrList names = mark_values(input->text, MARK_REPLACES);
    EACH (name, names)
        map_add(&replaced, *name);
    EACH (change, merged->pins.stale) {
        const bool is_edited = changes_find(touched, change->key) && changes_find(all, change->key);
        if (!is_edited && !map_get(&replaced, replaced_pin_name(change)))
            changes_add(&merged->stale_pins, change);
    }
}

// Returns whether a stale mark has been lifted.
static bool sort_edit(const MergeInput *input, Change change, Merged *merged)
{
    const StrList marks = mark_values(change.comment, MARK_STALE);
    if (marks.count)
        change.old = map_get(&input->old_bases, marks.items[0]);
    if (change.item && conflict_marker(change.item->text))
        changes_add(&merged->conflicts, &change);
    if (!change_applies(&change, merged->compiled, input->context.evidence)) {
        changes_add(&merged->stale_edits, &change);
        return false;
    }
    change.comment = without_marks(change.comment, MARK_STALE);
    changes_add(&merged->edited, &change);
    return marks.count;
}

bool merge(const MergeInput *input, Merged *merged)
{
    *merged = (Merged){.base = ptx_parse(input->path, input->base)};
    const PtxModule *written = parse_unless_known(input->path, input->written, merged->base);
    const PtxModule *text = parse_unless_known(input->path, input->text, written);
    if (!text)
        return false;
    merged->compiled = parse_unless_known(input->path, input->compiled, merged->base);
    if (!merged->compiled || !pins_sort(input->pins, merged->compiled, input->context, &merged->pins))
        return false;

    const Changes all = changes_between(merged->base, text);
    Changes touched = all;
    if (written != merged->base)
        touched = changes_between(written, text);
    sort_pinned(input, all, touched, merged);
    bool has_lifted_mark = false;
    EACH (change, all)
        if (changes_find(touched, change->key) && sort_edit(input, *change, merged))
            has_lifted_mark = true;
    merged->written = changes_apply(merged->compiled, merged->pins.in_force);
    merged->result = text;
    const bool is_current =
        merged->compiled == merged->base && str_equal(merged->written, input->written) && !has_lifted_mark;
    if (merged->stale_edits.count || merged->stale_pins.count || merged->conflicts.count || is_current)
        return true;

    merged->result = ptx_parse(input->path, merged_text(merged, merged->edited));
    const PtxModule *now_written = parse_unless_known(input->path, merged->written, merged->result);
    if (!now_written)
        return false;
    drop_caught_up(merged, changes_between(now_written, merged->result));
    return true;
}

const char *merged_digest(const Merged *merged)
{
    const Changes used = changes_joined(merged->edited, merged->pinned);
    StrList parts = {0};
    EACH (change, used)
        ADD(&parts, str_format("%s %s", with_module_id(change->key, NEUTRAL_MODULE_ID),
                               item_digest(change->module, change->item)));
    list_sort(&parts);
    return parts.count ? hash_list(parts) : "";
}
