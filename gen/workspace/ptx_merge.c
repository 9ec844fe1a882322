// `cuninja ptx merge`.
#include "base/file.h"
#include "base/path.h"
#include "edits/commands/merging.h"
#include "edits/commands/settle.h"
#include "edits/guard/hints.h"
#include "formats/ptx/module_id.h"
#include "workspace/ptx_commands.h"

typedef struct {
    MergeOrigin origin; // what --from names, as the build spells it
    const char *new_name;
    PtxOutcome *outcome;
    StrList faults;
} Merging;

// All but a clean merge is an error, for the end.
static void report(const Selection *selection, const Editable *editable, const MergeResult *result,
                   Merging *merging)
{
    StrList *faults = &merging->faults;
    const char *path = workspace_shown(&selection->workspace, editable->store.path);
    const char *title = result->title;
    if (result->new_title)
        title = str_format("%s onto %s", title, result->new_title);
    switch (result->outcome) {
    case MERGE_CLEAN:
        PUSH(&merging->outcome->events, {EVENT_MERGED, title, .where = editable_label(editable)});
        break;
    case MERGE_PROPOSAL:
        ADD(faults,
            str_format("the merge of %s is a proposal, since this may bear on your edit: %s\n"
                       "hint: check the function in %s, and delete its `<<<<<<< proposal` line to accept it\n"
                       "hint: or drop the edit with `%s`",
                       title, result->reason, path, result->reset_command));
        break;
    case MERGE_CONFLICT:
        ADD(faults,
            str_format("the merge of %s has conflicts, marked in %s\n"
                       "hint: write the right code in place of the markers, or drop the edit with `%s`",
                       title, path, result->reset_command));
        break;
    case MERGE_REFUSED:
        ADD(faults, str_format("cannot merge %s: %s", title, result->reason));
        break;
    }
}

static bool merge_file(const Selection *selection, Editable *editable, void *context)
{
    Merging *merging = context;
    MergeRequest request = {merging->origin, .new_name = merging->new_name,
                            .kernel = selection->query->kernel, .match = selection->match};
    Merged merged;
    MergeResults results;
    if (editable->unit.frozen)
        return true;
    if (!editable_merge(editable, &merged) ||
        !merge_candidates(editable, &merged, merging->origin, &request.all))
        return false;
    request.chosen = selection_filter(selection, request.all);
    if (!edits_merge(editable, &merged, &request, &results))
        return false;
    bool is_written = false;
    EACH (result, results) {
        report(selection, editable, result, merging);
        is_written |= result->outcome != MERGE_REFUSED;
    }
    if (!is_written)
        return true;
    return merging->faults.count ? file_touch(editable->store.path) : settle_if_possible(editable);
}

static bool open_with_origin(const Query *query, const char *from, Selection *selection, MergeOrigin *origin)
{
    if (!selection_open(query, selection) || !selection_require(selection))
        return false;
    if (!selection->operand)
        return fail("--from needs the SOURCE to carry it into");
    const Layout *layout = selection->search.layout;
    const char *real = path_real(path_join(selection->workspace.start, from));
    origin->path = path_local(layout->root, real);
    const Orphans orphans = orphans_find(layout, selection->workspace.units, true).orphans;
    Orphans named = {0};
    EACH (orphan, orphans) {
        if (!str_equal(path_real(orphan->path), real))
            continue;
        origin->orphan = orphan;
        origin->path = orphan->path;
    }
    PUSH(&named, origin->orphan ? *origin->orphan : (Orphan){.pin = pin_read(real, NEUTRAL_MODULE_ID)});
    return selection_refresh(selection) && selection_match_kernel(selection, named);
}

// An edit that has moved whole is no longer in its old file.
static bool drop_origin(const Selection *selection, const Merging *merging)
{
    const char *copy = NULL;
    const Orphan *orphan = merging->origin.orphan;
    if (!orphan || !orphan->is_edit || selection->query->kernel || merging->faults.count)
        return true;
    return edits_reset_orphan(selection->search.layout, orphan->path, &copy);
}

bool ptx_merge(const Query *query, const char *from, const char *new_name, PtxOutcome *outcome)
{
    Selection selection;
    Merging merging = {.new_name = new_name, .outcome = outcome};
    const bool is_open = from ? open_with_origin(query, from, &selection, &merging.origin)
                              : selection_open_touched(query, &selection);
    if (!is_open || !selection_each(&selection, merge_file, &merging) || !drop_origin(&selection, &merging))
        return false;
    if (merging.faults.count)
        return fail("%s", list_join(merging.faults, "\ncuninja: error: "));
    if (outcome->events.count)
        outcome->remark = str_format("the result is a hand edit: review it with `%s`, and then pin it",
                                     ptx_command(selection.search.layout, LIST("diff")));
    else
        outcome->remark = str_format("%s has no stale edit or pin", query_subject(query));
    return true;
}
