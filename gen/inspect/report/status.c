#include "inspect/report/status.h"

#include "base/arena.h"
#include "base/path.h"
#include "edits/changes/proposal.h"
#include "edits/guard/hints.h"
#include "edits/guard/in_use.h"
#include "edits/guard/stale.h"
#include "edits/pins/pin_files.h"
#include "edits/pins/pin_summary.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "run/step/usage.h"

static const char *const fault_names[FAULT_COUNT] = {
    [FAULT_UNPINNED] = "unpinned edits",
    [FAULT_STALE] = "stale pins",
    [FAULT_ORPHANED] = "unused edits and pins",
    [FAULT_IGNORED] = "pins that git ignores",
    [FAULT_UNUSED] = "pinned kernels that are built with none of their pins",
    [FAULT_UNBUILT] = "pins that an output does not hold yet",
    [FAULT_REMOVED] = "pinned functions that the device link has removed",
};

// What is known of one file.
typedef struct {
    Status *status;
    const Editable *editable;
    Merged merged;
    Arrival arrival;
} Look;

static const char *shown(const Status *status, const char *path)
{
    return path_local(status->start, path_join(status->layout->root, path));
}

static StatusRow *add_row(Status *status, const char *state, const char *subject, const char *remark,
                          const char *path)
{
    PUSH(&status->rows, {state, subject, remark, .path = shown(status, path)});
    return &LAST(status->rows);
}

static void add_change(const Look *look, const char *state, const Change *change, const char *remark)
{
    const Unit *unit = &look->editable->unit;
    if (unit->frozen)
        remark = unit->frozen;
    const char *subject =
        str_format("%s (target %s): %s", editable_label(look->editable), unit->target, change->title);
    StatusRow *row = add_row(look->status, state, subject, remark,
                             change->pin ? change->pin->path : look->editable->store.path);
    row->source = unit->source;
    row->target = unit->target;
    row->variant = unit->variant;
    row->arch = look->editable->arch;
    row->change = change;
}

// The first of each kind also gets its fix.
static bool count_fault(Status *status, StatusFault fault)
{
    return status->faults[fault]++ == 0;
}

static void add_fix(const Look *look, const char *purpose, const Change *change, const char *verb)
{
    ADD(&look->status->fixes,
        str_format("%s: %s", purpose, change_command(look->editable, &look->merged, change, verb)));
}

// Empty until the device link has run.
static const Map *linked_functions(Status *status, const Unit *link)
{
    Map *names = map_get(&status->linked, link->target);
    if (names)
        return names;
    names = NEW(Map);
    EACH (cubin, link->cubins) {
        const UsageRecord record = usage_read(cubin->path);
        // A link that has kept nothing has still run.
        if (record.build)
            map_add(names, "");
        EACH (function, record.now.functions)
            map_add(names, function->name);
    }
    map_put(&status->linked, link->target, names);
    return names;
}

// Whether each device link that takes the function's code has left it out.
static bool is_removed(const Look *look, const Change *change)
{
    const Unit *unit = &look->editable->unit;
    if (!unit->relocatable || !look->arrival.is_built || !change->item || change->item->kind != ITEM_FUNCTION)
        return false;
    bool is_taken = false;
    EACH (link, look->status->units) {
        if (link->source || !list_has(link->dlink.members, unit->target))
            continue;
        const Map *functions = linked_functions(look->status, link);
        if (map_get(functions, change->item->name))
            return false;
        is_taken = is_taken || functions->count;
    }
    return is_taken;
}

static const char *progress_of(const Look *look, const Change *change)
{
    const char *progress = "not built yet";
    if (is_removed(look, change))
        progress = "removed by the device link, since nothing calls it";
    else if (look->arrival.is_built)
        progress = "in the output";
    else if (look->arrival.behind)
        progress = str_format("not built yet: %s lacks it", shown(look->status, look->arrival.behind));
    if (mark_values(change->comment, MARK_KEPT).count)
        return str_concat(progress, "; kept over a source change");
    return progress;
}

static const char *kernel_of(const Look *look, const Change *change)
{
    return str_format("%s\n%s", look->editable->unit.source, with_module_id(change->key, NEUTRAL_MODULE_ID));
}

static void list_edits(const Look *look)
{
    const Merged *merged = &look->merged;
    const Changes edited = changes_chosen(look->status->filter, merged->edited);
    EACH (change, edited) {
        if (!changes_find(merged->conflicts, change->key))
            add_change(look, "edited", change, progress_of(look, change));
        else if (proposal_reason(change->item->text))
            add_change(look, "proposal", change, "check it, then delete its marker");
        else
            add_change(look, "conflict", change, "its merge is not finished");
        if (count_fault(look->status, FAULT_UNPINNED) && !merged->conflicts.count &&
            !merged->stale_edits.count && !merged->stale_pins.count)
            add_fix(look, "pin an edit", change, "pin");
    }
    const Changes reverted = changes_chosen(look->status->filter, merged->reverted);
    EACH (change, reverted) {
        add_change(look, "edited", change, "back to the compiler's code, which overrides the pin");
        count_fault(look->status, FAULT_UNPINNED);
    }
    const Changes stale = changes_chosen(look->status->filter, merged->stale_edits);
    EACH (change, stale) {
        add_change(look, "stale edit", change, stale_cause(merged, change));
        if (count_fault(look->status, FAULT_UNPINNED))
            add_fix(look, "see why an edit is stale", change, "diff");
    }
}

static void list_used_pins(const Look *look)
{
    const Changes pinned = changes_chosen(look->status->filter, look->merged.pinned);
    EACH (change, pinned) {
        if (!str_equal(change->key, change->pin->key))
            continue;
        const char *remark = str_concat("in use, ", progress_of(look, change));
        if (pin_notes_are_outdated(change->pin))
            remark = str_concat(remark, "; the diff or the gain at its top is of other code: pin it again");
        add_change(look, "pinned", change, remark);
        map_add(&look->status->in_use, kernel_of(look, change));
        if (look->editable->unit.frozen)
            count_fault(look->status, FAULT_STALE);
        else if (look->arrival.behind && count_fault(look->status, FAULT_UNBUILT))
            ADD(&look->status->fixes, "build first: an output is older than its pin");
        else if (is_removed(look, change) && count_fault(look->status, FAULT_REMOVED))
            ADD(&look->status->fixes, str_concat("drop a pin that has no effect: ",
                                                 drop_command(look->editable, &look->merged, change)));
    }
}

static void list_unused_pins(const Look *look)
{
    const Merged *merged = &look->merged;
    const Editable *editable = look->editable;
    const Changes stale = changes_chosen(look->status->filter, merged->pins.stale);
    EACH (change, stale) {
        const bool is_replaced = !changes_find(merged->stale_pins, change->key);
        add_change(look, "stale pin", change,
                   is_replaced ? "a hand edit is to replace it" : stale_cause(merged, change));
        if (count_fault(look->status, FAULT_STALE) && !is_replaced)
            add_fix(look, "see why a pin is stale", change, "diff");
    }
    const Changes spare = changes_chosen(look->status->filter, merged->pins.spare);
    EACH (change, spare)
        add_change(look, "other pin", change,
                   str_format("%s; another is in use", skipped_pin_cause(change->pin)));
    const Changes skipped = changes_chosen(look->status->filter, merged->pins.skipped);
    EACH (change, skipped) {
        const bool is_made = ptx_find(merged->compiled, change->key) || editable->unit.frozen;
        const char *cause = skipped_pin_cause(change->pin);
        add_change(look, "skipped pin", change,
                   is_made ? cause : str_concat(cause, "; this build's flags make no such kernel"));
        const char *fix = NULL;
        if (change->old && !editable->unit.frozen)
            fix = str_concat("carry a pin over to these flags: ",
                             adopt_command(editable->store.layout, change->pin->path, key_symbol(change->key),
                                           &editable->unit, editable->arch, true));
        if (is_made)
            PUSH(&look->status->skipped, {kernel_of(look, change), fix});
    }
}

bool status_add_file(Status *status, const Editable *editable)
{
    Look look = {status, editable, .arrival = {0}};
    const Unit *unit = &editable->unit;
    if (!editable_merge(editable, &look.merged))
        return false;
    if (!status->reach) {
        status->reach = NEW(Reach);
        *status->reach = reach_open(status->layout, status->units);
    }
    look.arrival = reach_follow(status->reach, unit, editable->store.path, merged_digest(&look.merged));
    list_edits(&look);
    list_used_pins(&look);
    list_unused_pins(&look);
    list_extend(&status->pin_paths, editable->pin_paths);
    const StrList left_out =
        unit->use_pins ? (StrList){0}
                       : unit_pins(&(PinSearch){.layout = editable->store.layout}, unit, editable->arch);
    EACH (path, left_out) {
        add_row(status, "skipped pin", shown(status, *path), "pins=false", *path);
        count_fault(status, FAULT_UNUSED);
    }
    return true;
}

static StatusRow *add_orphan(Status *status, const char *state, const Orphan *orphan)
{
    StatusRow *row =
        add_row(status, state, orphan_title(status->layout, orphan), orphan->cause, orphan->path);
    row->source = orphan->source;
    row->arch = orphan->arch;
    if (orphan->pin && orphan->pin->key)
        row->change = changes_find(orphan->pin->changes, orphan->pin->key);
    return row;
}

void status_add_orphans(Status *status, OrphanSearch found)
{
    const Layout *layout = status->layout;
    EACH (orphan, found.orphans) {
        const Changes changes = orphan_changes(layout, orphan);
        if (changes.count && !changes_chosen(status->filter, changes).count)
            continue;
        add_orphan(status, orphan->is_edit ? "unused edit" : "unused pin", orphan)->fixes =
            orphan_fixes(layout, status->units, orphan);
        count_fault(status, FAULT_ORPHANED);
    }
    EACH (spare, found.spares) {
        if (!changes_chosen(status->filter, orphan_changes(layout, spare)).count)
            continue;
        add_orphan(status, "other pin", spare);
        ADD(&status->pin_paths, spare->path);
    }
}

void status_add_ignored_pins(Status *status)
{
    const StrList ignored = pins_ignored_by_git(list_unique(status->pin_paths));
    EACH (path, ignored) {
        add_row(status, "ignored pin", shown(status, *path), "git ignores it", *path);
        if (count_fault(status, FAULT_IGNORED))
            ADD(&status->fixes, ignored_pin_fix(*path));
    }
}

bool status_check(Status *status)
{
    EACH (skipped, status->skipped)
        if (map_add(&status->in_use, skipped->kernel) && count_fault(status, FAULT_UNUSED))
            ADD(&status->fixes, skipped->fix);
    StrList faults = {0};
    for (size_t i = 0; i < FAULT_COUNT; i++)
        if (status->faults[i])
            ADD(&faults, str_format("%s: %zu", fault_names[i], status->faults[i]));
    if (!faults.count)
        return true;
    fail("%s", list_join(faults, ", "));
    EACH (fix, status->fixes)
        hint("%s", *fix);
    return false;
}
