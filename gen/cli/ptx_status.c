// `cuninja ptx status`, and the gate for CI.
#include "base/file.h"
#include "cli/selection.h"
#include "edits/hints.h"
#include "edits/in_use.h"
#include "edits/pin_files.h"
#include "edits/reach.h"
#include "edits/stale.h"
#include "ptx/marks.h"
#include "ptx/module_id.h"

#include <stdio.h>

typedef enum { UNPINNED, STALE, ORPHANED, IGNORED, UNUSED, UNBUILT, FAULT_COUNT } Fault;

static const char *const fault_names[FAULT_COUNT] = {
    [UNPINNED] = "unpinned edits",
    [STALE] = "stale pins",
    [ORPHANED] = "edits and pins that reach no compile",
    [IGNORED] = "pins that git ignores",
    [UNUSED] = "pinned kernels that are built with none of their pins",
    [UNBUILT] = "pins that an output does not hold yet",
};

typedef struct {
    const char *kernel; // with its source
    const char *cure;
} Skipped;

typedef struct {
    Reach reach;
    size_t faults[FAULT_COUNT];
    size_t rows;
    StrList cures;
    StrList pin_paths;
    Map in_use; // kernels, with their sources
    VEC(Skipped) skipped;
} Status;

// What is known of one file.
typedef struct {
    Status *status;
    const Selection *selection;
    const Editable *editable;
    Merged merged;
    Arrival arrival;
} Look;

static void print_row(Status *status, const char *state, const char *subject, const char *remark)
{
    printf("%-11s %s -- %s\n", state, subject, remark);
    status->rows++;
}

static void print_change(const Look *look, const char *state, const Change *change, const char *remark)
{
    const Unit *unit = &look->editable->unit;
    if (unit->frozen)
        remark = unit->frozen;
    print_row(look->status, state,
              str_format("%s (target %s): %s", editable_label(look->editable), unit->target, change->title),
              remark);
}

// The first of each kind also gets its cure.
static bool count_fault(Status *status, Fault fault)
{
    return status->faults[fault]++ == 0;
}

static void add_cure(const Look *look, const char *purpose, const Change *change, const char *verb)
{
    ADD(&look->status->cures,
        str_format("%s: %s", purpose, change_command(look->editable, &look->merged, change, verb)));
}

static const char *progress_of(const Look *look, const Change *change)
{
    const char *progress = "not built yet";
    if (look->arrival.is_built)
        progress = "in the output";
    else if (look->arrival.behind)
        progress = str_format("not built yet: %s lacks it",
                              workspace_shown(&look->selection->workspace, look->arrival.behind));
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
    const Changes edited = selection_filter(look->selection, merged->edited);
    EACH (change, edited) {
        const bool has_conflict = changes_find(merged->conflicts, change->key);
        print_change(look, has_conflict ? "conflict" : "edited", change,
                     has_conflict ? "its merge is not finished" : progress_of(look, change));
        if (count_fault(look->status, UNPINNED) && !merged->conflicts.count && !merged->stale_edits.count &&
            !merged->stale_pins.count)
            add_cure(look, "pin an edit", change, "pin");
    }
    const Changes reverted = selection_filter(look->selection, merged->reverted);
    EACH (change, reverted) {
        print_change(look, "edited", change, "back to the compiler's code, which beats the pin");
        count_fault(look->status, UNPINNED);
    }
    const Changes stale = selection_filter(look->selection, merged->stale_edits);
    EACH (change, stale) {
        print_change(look, "stale edit", change, stale_cause(merged, change));
        if (count_fault(look->status, UNPINNED))
            add_cure(look, "see why an edit is stale", change, "diff");
    }
}

static void list_used_pins(const Look *look)
{
    const Changes pinned = selection_filter(look->selection, look->merged.pinned);
    EACH (change, pinned) {
        if (change->pin->format == 2 && !str_equal(change->key, change->pin->key))
            continue;
        print_change(look, "pinned", change, str_concat("in use, ", progress_of(look, change)));
        map_add(&look->status->in_use, kernel_of(look, change));
        if (look->editable->unit.frozen)
            count_fault(look->status, STALE);
        else if (look->arrival.behind && count_fault(look->status, UNBUILT))
            ADD(&look->status->cures, "build first: an output is older than its pin");
    }
}

static void list_unused_pins(const Look *look)
{
    const Merged *merged = &look->merged;
    const Editable *editable = look->editable;
    const Changes stale = selection_filter(look->selection, merged->pins.stale);
    EACH (change, stale) {
        const bool is_replaced = !changes_find(merged->stale_pins, change->key);
        print_change(look, "stale pin", change,
                     is_replaced ? "a hand edit stands in for it" : stale_cause(merged, change));
        if (count_fault(look->status, STALE) && !is_replaced)
            add_cure(look, "see why a pin is stale", change, "diff");
    }
    const Changes spare = selection_filter(look->selection, merged->pins.spare);
    EACH (change, spare)
        print_change(look, "other pin", change,
                     str_format("%s; another is in use", skipped_pin_cause(change->pin)));
    const Changes skipped = selection_filter(look->selection, merged->pins.skipped);
    EACH (change, skipped) {
        const bool is_made = ptx_find(merged->compiled, change->key) || editable->unit.frozen;
        const char *cause = skipped_pin_cause(change->pin);
        print_change(look, "skipped pin", change,
                     is_made ? cause : str_concat(cause, "; these make no such kernel"));
        const char *cure = NULL;
        if (change->old && !editable->unit.frozen)
            cure = str_concat("carry a pin over to these flags: ",
                              adopt_command(editable->store.layout, change->pin->path,
                                            key_symbol(change->key), &editable->unit, editable->arch, true));
        if (is_made)
            PUSH(&look->status->skipped, {kernel_of(look, change), cure});
    }
}

static bool look_at_file(const Selection *selection, Editable *editable, void *context)
{
    Status *status = context;
    Look look = {status, selection, editable, .arrival = {0}};
    const Unit *unit = &editable->unit;
    if (!editable_merge(editable, &look.merged))
        return false;
    look.arrival = reach_follow(&status->reach, unit, editable->store.path, merged_digest(&look.merged));
    list_edits(&look);
    list_used_pins(&look);
    list_unused_pins(&look);
    list_extend(&status->pin_paths, editable->pin_paths);
    const StrList left_out =
        unit->use_pins ? (StrList){0}
                       : unit_pins(&(PinSearch){.layout = editable->store.layout}, unit, editable->arch);
    EACH (path, left_out) {
        print_row(status, "skipped pin", workspace_shown(&selection->workspace, *path), "pins=false");
        count_fault(status, UNUSED);
    }
    return true;
}

static void list_orphans(const Selection *selection, OrphanSearch found, Status *status)
{
    const Layout *layout = selection->search.layout;
    EACH (orphan, found.orphans) {
        if (selection->options->kernel && !selection_filter(selection, orphan_changes(layout, orphan)).count)
            continue;
        print_row(status, orphan->is_edit ? "unused edit" : "unused pin", orphan_title(layout, orphan),
                  orphan->cause);
        const StrList cures = orphan_cures(layout, selection->workspace.units, orphan);
        EACH (cure, cures)
            printf("%-11s %s\n", "", *cure);
        count_fault(status, ORPHANED);
    }
    EACH (spare, found.spares) {
        if (!selection_filter(selection, orphan_changes(layout, spare)).count)
            continue;
        print_row(status, "other pin", orphan_title(layout, spare), spare->cause);
        ADD(&status->pin_paths, spare->path);
    }
}

static void list_ignored(const Selection *selection, Status *status)
{
    const StrList ignored = pins_ignored_by_git(list_unique(status->pin_paths));
    EACH (path, ignored) {
        print_row(status, "ignored pin", workspace_shown(&selection->workspace, *path), "git ignores it");
        if (count_fault(status, IGNORED))
            ADD(&status->cures, ignored_pin_cure(*path));
    }
}

static bool judge(Status *status)
{
    EACH (skipped, status->skipped)
        if (map_add(&status->in_use, skipped->kernel) && count_fault(status, UNUSED))
            ADD(&status->cures, skipped->cure);
    StrList faults = {0};
    for (size_t i = 0; i < FAULT_COUNT; i++)
        if (status->faults[i])
            ADD(&faults, str_format("%s: %zu", fault_names[i], status->faults[i]));
    if (!faults.count)
        return true;
    fail("%s", list_join(faults, ", "));
    EACH (cure, status->cures)
        hint("%s", *cure);
    return false;
}

bool command_ptx_status(const Options *options)
{
    Selection selection;
    if (!selection_open(options, &selection))
        return false;
    const OrphanSearch found = selection_orphans(&selection);
    if (!found.orphans.count && !found.spares.count && !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    if (!selection_refresh(&selection) || !selection_match_kernel(&selection, found.orphans))
        return false;
    Status status = {0};
    if (selection.files.count)
        status.reach = reach_open(selection.search.layout, selection.workspace.units);
    if (!selection_each(&selection, look_at_file, &status))
        return false;
    list_orphans(&selection, found, &status);
    list_ignored(&selection, &status);
    if (!status.rows)
        note("no hand edits, and no pins");
    fflush(stdout);
    return !options->check || judge(&status);
}
