// `cuninja ptx pin` and `unpin`.
#include "base/file.h"
#include "edits/commands/pin_commands.h"
#include "edits/guard/hints.h"
#include "workspace/ptx_commands.h"

typedef struct {
    PtxOutcome *outcome;
    PinRemarks remarks;
    bool has_found_any, has_new_edit;
    Map seen;
} Pinning;

void outcome_add_pins(PtxOutcome *outcome, const Workspace *workspace, PinEvents events)
{
    EACH (event, events) {
        const char *path = workspace_shown(workspace, event->path);
        if (event->copy)
            PUSH(&outcome->events,
                 {EVENT_UNPINNED, event->title, path, workspace_shown(workspace, event->copy)});
        else
            PUSH(&outcome->events, {EVENT_PINNED, event->title, .where = path});
    }
}

static bool names_one_compile(const Query *query)
{
    return query->target || query->variant;
}

// `unit` is NULL for an orphan.
static PinRequest request_for(const Selection *selection, const Unit *unit)
{
    return (PinRequest){selection_as_filter(selection), names_one_compile(selection->query),
                        .shares_source = unit && selection_shares_source(selection, unit)};
}

static bool check_one(const Selection *selection, Editable *editable, void *context)
{
    Pinning *pinning = context;
    return pin_check_file(editable, request_for(selection, &editable->unit), &pinning->seen,
                          &pinning->has_new_edit);
}

static bool pin_one(const Selection *selection, Editable *editable, void *context)
{
    Pinning *pinning = context;
    PinEvents events = {0};
    PinRequest request = request_for(selection, &editable->unit);
    request.remarks = pinning->remarks;
    const bool ok = pin_file(editable, request, &pinning->has_found_any, &events);
    outcome_add_pins(pinning->outcome, &selection->workspace, events);
    return ok && (!events.count || settle_if_possible(editable));
}

static bool annotate_one(const Selection *selection, Editable *editable, void *context)
{
    const Pinning *pinning = context;
    PinEvents events = {0};
    PinRequest request = request_for(selection, &editable->unit);
    request.remarks = pinning->remarks;
    const bool ok = pin_annotate_file(editable, request, &events);
    outcome_add_pins(pinning->outcome, &selection->workspace, events);
    return ok && (!events.count || settle_if_possible(editable));
}

bool ptx_pin(const Query *query, PinRemarks remarks, PtxOutcome *outcome)
{
    Selection selection;
    Pinning pinning = {outcome, .remarks = remarks};
    if (!selection_open_touched(query, &selection) || !selection_each(&selection, check_one, &pinning) ||
        !selection_each(&selection, pin_one, &pinning))
        return false;
    if (pinning.has_new_edit)
        pinning.remarks = (PinRemarks){0};
    if (!selection_each(&selection, annotate_one, &pinning))
        return false;
    if (pinning.has_found_any && !outcome->events.count)
        outcome->remark =
            str_format("%s has no new hand edit, so its pins stay as they are", query_subject(query));
    if (pinning.has_found_any)
        return true;
    fail("%s has no hand edit to pin", query_subject(query));
    if (query->source)
        return hint("`%s` names the files to edit",
                    ptx_command(selection.search.layout, LIST("path", query->source)));
    return false;
}

static UnpinRequest unpin_request_for(const Selection *selection, const Unit *unit)
{
    return (UnpinRequest){request_for(selection, unit), selection_is_by_function(selection),
                          selection->names_pin ? selection->operand : NULL};
}

static bool unpin_one(const Selection *selection, Editable *editable, void *context)
{
    PinEvents *events = context;
    const size_t earlier = events->count;
    return unpin_file(editable, unpin_request_for(selection, &editable->unit), events) &&
           (events->count == earlier || settle_if_possible(editable));
}

static bool unpin_orphans(const Selection *selection, Orphans orphans, PinEvents *events)
{
    const UnpinRequest request = unpin_request_for(selection, NULL);
    EACH (orphan, orphans)
        if (!orphan->is_edit && !unpin_orphan(selection->search.layout, orphan->path, request, events))
            return false;
    return true;
}

// Pins that share a file can only be told apart by the compiler's PTX.
static bool splits_shared_file(const Selection *selection)
{
    EACH (selected, selection->files)
        if (selection_is_by_function(selection) &&
            file_exists(unit_pin_path(selected->unit, selected->ptx.arch)))
            return true;
    return false;
}

bool ptx_unpin(const Query *query, PtxOutcome *outcome)
{
    Selection selection;
    if (!selection_open(query, &selection))
        return false;
    const OrphanSearch found = selection_orphans(&selection);
    Orphans others = found.orphans;
    EACH (spare, found.spares)
        PUSH(&others, *spare);
    if (!others.count && !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    if (splits_shared_file(&selection) && !selection_refresh(&selection))
        return false;
    PinEvents events = {0};
    const bool ok = selection_match_kernel(&selection, others) &&
                    selection_each(&selection, unpin_one, &events) &&
                    unpin_orphans(&selection, others, &events);
    outcome_add_pins(outcome, &selection.workspace, events);
    if (ok && !events.count)
        outcome->remark = str_format("%s has no pin%s", query_subject(query),
                                     names_one_compile(query) ? " for that target alone" : "");
    return ok;
}
