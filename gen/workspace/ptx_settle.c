// `cuninja ptx reset` and `keep`.
#include "edits/commands/settle.h"
#include "edits/guard/hints.h"
#include "edits/guard/stale.h"
#include "edits/pins/pinning.h"
#include "formats/ptx/marks.h"
#include "workspace/ptx_commands.h"

static Changes local_changes(const Selection *selection, const Merged *merged)
{
    Changes changes = selection_filter(selection, merged->edited);
    changes_extend(&changes, selection_filter(selection, merged->stale_edits));
    changes_extend(&changes, selection_filter(selection, merged->reverted));
    return changes;
}

// Unless functions are chosen, the file need not even parse.
static bool find_edits(const Selection *selection, const Editable *editable, Merged *merged, Changes *chosen,
                       bool *has_any)
{
    *has_any = editable->compiled && editable_is_edited(editable);
    if (!*has_any || (!selection_is_by_function(selection) && !selection->names_pin))
        return true;
    if (!editable_merge(editable, merged))
        return false;
    *chosen = local_changes(selection, merged);
    *has_any = chosen->count;
    return true;
}

static bool list_edited(const Selection *selection, Editable *editable, void *context)
{
    const Unit *unit = &editable->unit;
    bool has_any = false;
    if (!find_edits(selection, editable, &(Merged){0}, &(Changes){0}, &has_any))
        return false;
    if (has_any && unit->variant)
        list_add_unique(context, str_format("--target %s --variant %s", unit->target, unit->variant));
    else if (has_any)
        list_add_unique(context, str_concat("--target ", unit->target));
    return true;
}

static bool reset_file(const Selection *selection, Editable *editable, void *context)
{
    PtxOutcome *outcome = context;
    Merged merged;
    Changes chosen = {0};
    bool has_any = false;
    const char *copy = NULL;
    if (!find_edits(selection, editable, &merged, &chosen, &has_any))
        return false;
    if (!has_any)
        return true;
    if (!edits_reset(editable, chosen.count ? &merged : NULL, chosen, &copy))
        return false;
    const char *what = editable_label(editable);
    if (chosen.count)
        what = str_format("%s in %s", list_join(changes_titles(chosen), ", "), what);
    PUSH(&outcome->events, {EVENT_DROPPED, str_concat("the edit of ", what),
                            .copy = workspace_shown(&selection->workspace, copy)});
    return settle_if_possible(editable);
}

static bool reset_orphans(const Selection *selection, Orphans orphans, PtxOutcome *outcome)
{
    const Layout *layout = selection->search.layout;
    EACH (orphan, orphans) {
        const Changes all = orphan_changes(layout, orphan);
        // Such a file goes whole or not at all.
        if (!orphan->is_edit || selection_filter(selection, all).count < all.count)
            continue;
        const char *title = orphan_title(layout, orphan);
        const char *copy = NULL;
        if (!edits_reset_orphan(layout, orphan->path, &copy))
            return false;
        PUSH(&outcome->events, {EVENT_DROPPED, title, .copy = workspace_shown(&selection->workspace, copy)});
    }
    return true;
}

bool ptx_reset(const Query *query, PtxOutcome *outcome)
{
    Selection selection;
    if (!selection_open(query, &selection))
        return false;
    const Orphans orphans = selection_orphans(&selection).orphans;
    if (!orphans.count && !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    StrList compiles = {0};
    if (!selection_match_kernel(&selection, orphans) || !selection_each(&selection, list_edited, &compiles))
        return false;
    if (compiles.count > 1)
        return fail("%s is compiled more than once, and edited in several", query_subject(query)) ||
               hint("choose one: %s", list_join(compiles, "; "));
    if (!selection_each(&selection, reset_file, outcome) || !reset_orphans(&selection, orphans, outcome))
        return false;
    if (!outcome->events.count)
        outcome->remark = str_format("%s has no hand edit", query_subject(query));
    return true;
}

// Nothing would launch or call it.
static bool check_keepable(const Editable *editable, const Merged *merged, Changes changes)
{
    EACH (change, changes) {
        if (!change_has_vanished(change, merged->compiled))
            continue;
        return fail("%s cannot be kept: %s", change->title, stale_cause(merged, change)) ||
               hint("drop it (a copy is kept): %s", drop_command(editable, merged, change));
    }
    return true;
}

static bool keep_edits(Editable *editable, const Merged *merged, Changes edits)
{
    Changes kept = {0};
    EACH (change, edits) {
        Change marked = *change;
        marked.comment = with_mark(without_marks(change->comment, MARK_OUTDATED), MARK_KEPT, "");
        changes_add(&kept, &marked);
    }
    return !edits.count || edits_settle(editable, merged, edits, kept);
}

static bool keep_file(const Selection *selection, Editable *editable, void *context)
{
    PtxOutcome *outcome = context;
    if (!editable->state.base && editable->text && editable->compiled) {
        if (!edits_accept_file(editable))
            return false;
        PUSH(&outcome->events, {EVENT_KEPT, .what = str_concat("the edit of ", editable_label(editable))});
        return settle_if_possible(editable);
    }
    Merged merged;
    if (!editable_merge(editable, &merged))
        return false;
    const Changes edits = selection_filter(selection, merged.stale_edits);
    const Changes pins = selection_filter(selection, merged.stale_pins);
    merged.conflicts = selection_filter(selection, merged.conflicts);
    if (merged.conflicts.count)
        return refuse_conflict(editable, &merged);
    if (!edits.count && !pins.count)
        return true;
    PinEvents events = {0};
    const bool ok =
        check_one_pin_each(editable, &merged, pins, "keep") && check_keepable(editable, &merged, edits) &&
        check_keepable(editable, &merged, pins) && keep_edits(editable, &merged, edits) &&
        (!pins.count ||
         pins_keep(editable, &merged, pins, selection_shares_source(selection, &editable->unit), &events));
    outcome_add_pins(outcome, &selection->workspace, events);
    if (!ok)
        return false;
    StrList titles = changes_titles(edits);
    list_extend(&titles, changes_titles(pins));
    PUSH(&outcome->events,
         {EVENT_KEPT, .what = str_format("%s of %s", list_join(titles, ", "), editable_label(editable))});
    return settle_if_possible(editable);
}

bool ptx_keep(const Query *query, PtxOutcome *outcome)
{
    Selection selection;
    if (!selection_open_touched(query, &selection) || !selection_each(&selection, keep_file, outcome))
        return false;
    if (!outcome->events.count)
        outcome->remark = str_format("%s has no stale edit or pin", query_subject(query));
    return true;
}
