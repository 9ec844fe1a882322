// `cuninja ptx pin` and `unpin`.
#include "base/file.h"
#include "base/path.h"
#include "cli/ptx_common.h"
#include "edits/guard.h"
#include "edits/hints.h"
#include "edits/pin_files.h"
#include "edits/settle.h"
#include "ptx/check.h"
#include "ptx/module_id.h"

typedef struct {
    bool has_found_any, has_changed_any;
} Pinning;

static Changes unpinned_changes(const Selection *selection, const Merged *merged)
{
    Changes changes = selection_filter(selection, merged->edited);
    changes_extend(&changes, selection_filter(selection, merged->reverted));
    return changes;
}

static bool names_one_compile(const Options *options)
{
    return options->target || options->variant;
}

static bool is_held_up_by_others(const Selection *selection, const Editable *editable, const Merged *merged)
{
    Changes faults = {0};
    changes_extend(&faults, merged->stale_edits);
    changes_extend(&faults, merged->stale_pins);
    changes_extend(&faults, merged->conflicts);
    return faults.count && !editable->unit.frozen && !selection_filter(selection, faults).count;
}

// The guard would stop at functions that --kernel leaves out, so the result is made without them.
static bool merge_sound_part(const Editable *editable, Merged *merged)
{
    Changes sound = {0};
    EACH (change, merged->edited)
        if (!changes_find(merged->conflicts, change->key))
            changes_add(&sound, change);
    merged->result = ptx_parse(editable->store.path, merged_text(merged, sound));
    return merged->result && (!editable->unit.object || check_against_stub(merged->compiled, merged->result));
}

static bool merge_again(Editable *editable, Merged *merged)
{
    return editable_reopen(editable) && editable_merge(editable, merged);
}

static bool merge_for_pinning(const Selection *selection, Editable *editable, Merged *merged)
{
    if (is_held_up_by_others(selection, editable, merged))
        return merge_sound_part(editable, merged);
    return guard_open_file(editable) && merge_again(editable, merged);
}

// No pass of the guard will note that these edits are pins now, until the others are settled.
static bool note_new_pins(const Selection *selection, Editable *editable)
{
    Merged merged;
    if (!merge_again(editable, &merged))
        return false;
    return !is_held_up_by_others(selection, editable, &merged) ||
           edits_settle(editable, &merged, (Changes){0}, (Changes){0});
}

static bool pin_file(const Selection *selection, Editable *editable, void *context)
{
    Pinning *pinning = context;
    const PinRequest request = {names_one_compile(selection->options),
                                selection_shares_source(selection, &editable->unit)};
    Merged merged;
    if (!editable_merge(editable, &merged))
        return false;
    const bool has_pin = selection_filter(selection, merged.pinned).count;
    const bool has_edit =
        unpinned_changes(selection, &merged).count || selection_filter(selection, merged.stale_edits).count;
    if (!has_edit && !has_pin && !selection_filter(selection, merged.stale_pins).count)
        return true;
    pinning->has_found_any = true;
    if (!editable->unit.use_pins)
        return fail("this build leaves pins out, so a new one could replace one that it does not see") ||
               hint("build without pins=false first");
    const bool is_held_up = is_held_up_by_others(selection, editable, &merged);
    if (!merge_for_pinning(selection, editable, &merged))
        return false;
    PinEvents events = {0};
    bool ok = pins_upgrade(editable, &merged, request.shares_source, &events);
    if (ok && events.count)
        ok = merge_again(editable, &merged) && merge_for_pinning(selection, editable, &merged);
    ok = ok && pin_edits(editable, &merged, unpinned_changes(selection, &merged), request, &events);
    print_pin_events(selection, events);
    if (!ok || !events.count)
        return ok;
    pinning->has_changed_any = true;
    return (!is_held_up || note_new_pins(selection, editable)) && settle_if_possible(editable);
}

// Before anything is written: two compiles of one source must not pin different code for all.
static bool check_file(const Selection *selection, Editable *editable, void *context)
{
    Map *seen = context;
    Merged merged;
    if (!editable_merge(editable, &merged))
        return false;
    const Changes edits = selection_filter(selection, merged.edited);
    return names_one_compile(selection->options) || edits_agree(editable, &merged, edits, seen);
}

bool command_ptx_pin(const Options *options)
{
    Selection selection;
    Pinning pinning = {0};
    if (!open_touched(options, &selection) || !selection_each(&selection, check_file, &(Map){0}) ||
        !selection_each(&selection, pin_file, &pinning))
        return false;
    if (pinning.has_found_any && !pinning.has_changed_any)
        note("%s has no new hand edit, so its pins stay as they are", subject_of(options));
    if (pinning.has_found_any)
        return true;
    fail("%s has no hand edit to pin", subject_of(options));
    if (options->operands.count)
        return hint("`%s` names the files to edit",
                    ptx_command(selection.search.layout, LIST("path", options->operands.items[0])));
    return false;
}

static bool unpin_whole(const Selection *selection, const char *path, const char *title, PinEvents *events)
{
    PinEvent event = {title, path, NULL};
    if (!pin_remove(selection->search.layout, path, NULL, (Changes){0}, &event.copy))
        return false;
    PUSH(events, event);
    return true;
}

// A pin for all targets is not for one of them to remove.
static bool is_units_to_remove(const Selection *selection, const Pin *pin, const Unit *unit)
{
    if (pin->format == 2 && !pin->target && names_one_compile(selection->options))
        return !selection_shares_source(selection, unit);
    return pin_is_for(pin, unit);
}

// `editable` is NULL for an orphan.
static bool unpin_path(const Selection *selection, const char *path, const Editable *editable,
                       PinEvents *events)
{
    const Unit *unit = editable ? &editable->unit : NULL;
    const bool is_named = selection->operand && str_equal(path_real(path), selection->operand);
    if ((selection->names_pin && !is_named) || !file_exists(path))
        return true;
    const Pin *pin = pin_parse(path, str_or(file_text(path), ""), unit ? unit->module_id : NEUTRAL_MODULE_ID);
    if (pin && unit && !is_named && !is_units_to_remove(selection, pin, unit))
        return true;
    if (!selection_is_by_function(selection))
        return unpin_whole(selection, path,
                           pin ? list_join(changes_titles(pin_subjects(pin)), ", ") : "a broken pin", events);
    if (!pin)
        return true;
    const Changes chosen = selection_filter(selection, pin_subjects(pin));
    const PtxModule *compiled = NULL;
    if (chosen.count && pin->format == 1 && editable && editable->compiled)
        compiled = ptx_parse(editable->store.path, editable->compiled);
    return unpin_changes(selection->search.layout, chosen, compiled, events);
}

static bool unpin_file(const Selection *selection, Editable *editable, void *context)
{
    PinEvents *events = context;
    const size_t earlier = events->count;
    const char *format_1 = unit_pin_path(&editable->unit, editable->arch);
    const char *before = file_text(format_1);
    const StrList paths =
        unit_pins(&(PinSearch){.layout = editable->store.layout}, &editable->unit, editable->arch);
    EACH (path, paths)
        if (!unpin_path(selection, *path, editable, events))
            return false;
    if (events->count == earlier)
        return true;
    Merged merged;
    const bool is_rewritten = file_exists(format_1) && !str_equal(before, file_text(format_1));
    const bool shares_source = selection_shares_source(selection, &editable->unit);
    if (is_rewritten && editable->compiled && merge_again(editable, &merged) &&
        !pins_upgrade(editable, &merged, shares_source, events))
        return false;
    return settle_if_possible(editable);
}

static bool unpin_orphans(const Selection *selection, Orphans orphans, PinEvents *events)
{
    EACH (orphan, orphans)
        if (!orphan->is_edit && !unpin_path(selection, orphan->path, NULL, events))
            return false;
    return true;
}

// What is left of a pin of format 1 can only be rewritten against the compiler's PTX.
static bool splits_format_1(const Selection *selection)
{
    EACH (selected, selection->files)
        if (selection_is_by_function(selection) &&
            file_exists(unit_pin_path(selected->unit, selected->ptx.arch)))
            return true;
    return false;
}

bool command_ptx_unpin(const Options *options)
{
    Selection selection;
    if (!selection_open(options, &selection))
        return false;
    const OrphanSearch found = selection_orphans(&selection);
    Orphans others = found.orphans;
    EACH (spare, found.spares)
        PUSH(&others, *spare);
    if (!others.count && !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    if (splits_format_1(&selection) && !selection_refresh(&selection))
        return false;
    PinEvents events = {0};
    const bool ok = selection_match_kernel(&selection, others) &&
                    selection_each(&selection, unpin_file, &events) &&
                    unpin_orphans(&selection, others, &events);
    print_pin_events(&selection, events);
    if (ok && !events.count)
        note("%s has no pin%s", subject_of(options),
             names_one_compile(options) ? " for that target alone" : "");
    return ok;
}
