#include "edits/commands/pin_commands.h"

#include "base/file.h"
#include "base/path.h"
#include "edits/changes/check.h"
#include "edits/commands/settle.h"
#include "edits/guard/guard.h"
#include "formats/ptx/module_id.h"

static Changes unpinned_changes(ChangeFilter filter, const Merged *merged)
{
    Changes changes = changes_chosen(filter, merged->edited);
    changes_extend(&changes, changes_chosen(filter, merged->reverted));
    return changes;
}

static bool is_held_up_by_others(ChangeFilter filter, const Editable *editable, const Merged *merged)
{
    Changes faults = changes_joined(merged->stale_edits, merged->stale_pins);
    changes_extend(&faults, merged->conflicts);
    return faults.count && !editable->unit.frozen && !changes_chosen(filter, faults).count;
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

static bool merge_for_pinning(ChangeFilter filter, Editable *editable, Merged *merged)
{
    if (is_held_up_by_others(filter, editable, merged))
        return merge_sound_part(editable, merged);
    return guard_open_file(editable) && merge_again(editable, merged);
}

// No pass of the guard will note that these edits are pins now, until the others are settled.
static bool note_new_pins(ChangeFilter filter, Editable *editable)
{
    Merged merged;
    if (!merge_again(editable, &merged))
        return false;
    return !is_held_up_by_others(filter, editable, &merged) ||
           edits_settle(editable, &merged, (Changes){0}, (Changes){0});
}

bool pin_check_file(const Editable *editable, PinRequest request, Map *seen, bool *has_edit)
{
    Merged merged;
    if (!editable_merge(editable, &merged))
        return false;
    const Changes edits = changes_chosen(request.filter, merged.edited);
    *has_edit = *has_edit || edits.count;
    return request.restricts || edits_agree(editable, &merged, edits, seen);
}

bool pin_file(Editable *editable, PinRequest request, bool *has_any, PinEvents *events)
{
    const ChangeFilter filter = request.filter;
    Merged merged;
    if (!editable_merge(editable, &merged))
        return false;
    Changes all = unpinned_changes(filter, &merged);
    changes_extend(&all, merged.pinned);
    changes_extend(&all, merged.stale_edits);
    changes_extend(&all, merged.stale_pins);
    if (!changes_chosen(filter, all).count)
        return true;
    *has_any = true;
    if (!editable->unit.use_pins)
        return fail("this build leaves pins out, so a new one could replace one that it does not see") ||
               hint("build without pins=false first");
    const bool is_held_up = is_held_up_by_others(filter, editable, &merged);
    const size_t earlier = events->count;
    if (!merge_for_pinning(filter, editable, &merged) ||
        !pins_upgrade(editable, &merged, request.shares_source, events))
        return false;
    if (events->count > earlier &&
        !(merge_again(editable, &merged) && merge_for_pinning(filter, editable, &merged)))
        return false;
    return pin_edits(editable, &merged, unpinned_changes(filter, &merged), request, events) &&
           (events->count == earlier || !is_held_up || note_new_pins(filter, editable));
}

bool pin_annotate_file(const Editable *editable, PinRequest request, PinEvents *events)
{
    Merged merged;
    return editable_merge(editable, &merged) && pins_annotate(editable, &merged, request, events);
}

// A pin for all targets is not for one of them to remove.
static bool is_units_to_remove(const Pin *pin, const Unit *unit, PinRequest scope)
{
    if (pin_is_for_all_targets(pin) && scope.restricts)
        return !scope.shares_source;
    return pin_is_for(pin, unit);
}

// `editable` is NULL for an orphan.
static bool unpin_path(const Layout *layout, const char *path, const Editable *editable, UnpinRequest request,
                       PinEvents *events)
{
    const Unit *unit = editable ? &editable->unit : NULL;
    if (!file_exists(path) || (request.only_path && !str_equal(path_real(path), request.only_path)))
        return true;
    const Pin *pin = pin_read(path, unit ? unit->module_id : NEUTRAL_MODULE_ID);
    if (pin && unit && !request.only_path && !is_units_to_remove(pin, unit, request.scope))
        return true;
    Changes chosen = pin ? pin_subjects(pin) : (Changes){0};
    if (request.is_by_function)
        chosen = changes_chosen(request.scope.filter, chosen);
    if (request.is_by_function && !chosen.count)
        return true;
    const PtxModule *compiled = NULL;
    if (pin && pin->shares_file && editable && editable->compiled)
        compiled = ptx_parse(editable->store.path, editable->compiled);
    return pin_remove(layout, path, chosen, compiled, events);
}

bool unpin_orphan(const Layout *layout, const char *path, UnpinRequest request, PinEvents *events)
{
    return unpin_path(layout, path, NULL, request, events);
}

bool unpin_file(Editable *editable, UnpinRequest request, PinEvents *events)
{
    const Layout *layout = editable->store.layout;
    const StrList paths = unit_pins(&(PinSearch){.layout = layout}, &editable->unit, editable->arch);
    bool has_left_some = false;
    EACH (path, paths) {
        const size_t earlier = events->count;
        if (!unpin_path(layout, *path, editable, request, events))
            return false;
        has_left_some = has_left_some || (events->count > earlier && file_exists(*path));
    }
    Merged merged;
    return !has_left_some || !editable->compiled || !merge_again(editable, &merged) ||
           pins_upgrade(editable, &merged, request.scope.shares_source, events);
}
