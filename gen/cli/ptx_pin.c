// `cuninja ptx pin` and `unpin`.
#include "base/file.h"
#include "cli/ptx_common.h"
#include "edits/commands/pin_commands.h"
#include "edits/guard/hints.h"

typedef struct {
    bool has_found_any, has_changed_any;
} Pinning;

static bool names_one_compile(const Query *query)
{
    return query->target || query->variant;
}

// `unit` is NULL for an orphan.
static PinRequest request_for(const Selection *selection, const Unit *unit)
{
    return (PinRequest){selection_as_filter(selection), names_one_compile(selection->query),
                        unit && selection_shares_source(selection, unit)};
}

static bool check_one(const Selection *selection, Editable *editable, void *seen)
{
    return pin_check_file(editable, request_for(selection, &editable->unit), seen);
}

static bool pin_one(const Selection *selection, Editable *editable, void *context)
{
    Pinning *pinning = context;
    PinEvents events = {0};
    const bool ok =
        pin_file(editable, request_for(selection, &editable->unit), &pinning->has_found_any, &events);
    print_pin_events(selection, events);
    if (!ok || !events.count)
        return ok;
    pinning->has_changed_any = true;
    return settle_if_possible(editable);
}

bool command_ptx_pin(const Options *options)
{
    Selection selection;
    Pinning pinning = {0};
    if (!selection_open_touched(&options->query, &selection) ||
        !selection_each(&selection, check_one, &(Map){0}) || !selection_each(&selection, pin_one, &pinning))
        return false;
    if (pinning.has_found_any && !pinning.has_changed_any)
        note("%s has no new hand edit, so its pins stay as they are", query_subject(&options->query));
    if (pinning.has_found_any)
        return true;
    fail("%s has no hand edit to pin", query_subject(&options->query));
    if (options->operands.count)
        return hint("`%s` names the files to edit",
                    ptx_command(selection.search.layout, LIST("path", options->operands.items[0])));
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

bool command_ptx_unpin(const Options *options)
{
    Selection selection;
    if (!selection_open(&options->query, &selection))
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
    print_pin_events(&selection, events);
    if (ok && !events.count)
        note("%s has no pin%s", query_subject(&options->query),
             names_one_compile(&options->query) ? " for that target alone" : "");
    return ok;
}
