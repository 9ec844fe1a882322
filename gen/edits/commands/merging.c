#include "edits/commands/merging.h"

#include "base/file.h"
#include "base/shell.h"
#include "edits/changes/proposal.h"
#include "edits/commands/settle.h"
#include "edits/guard/editable.h"
#include "edits/guard/hints.h"
#include "edits/guard/stale.h"
#include "edits/merge/rebase.h"
#include "edits/pins/pin_files.h"
#include "formats/ptx/marks.h"

typedef struct {
    const Editable *editable;
    const Merged *merged;
    MergeRequest request;
    Evidence *evidence;
    Changes settled, carried;
} Merger;

static PtxItems functions_called(const PtxModule *compiled, const char *name)
{
    const NameMatch best = names_match(ptx_functions(compiled), name);
    PtxItems found = {0};
    EACH (item, compiled->items)
        if (item->kind == ITEM_FUNCTION && best != MATCH_NONE && name_match(item->name, name) == best)
            PUSH(&found, item);
    return found;
}

static const char *titles_of(PtxItems items)
{
    enum { MOST_LISTED = 8 };
    StrList titles = {0};
    EACH (item, items)
        if (titles.count < MOST_LISTED)
            ADD(&titles, ptx_item_title(*item));
    return list_join(titles, "; ");
}

// This and the next two give the reason for a refusal, or NULL.
static const char *find_target(const Merger *merger, const Change *change, const PtxItem **target)
{
    const PtxModule *compiled = merger->merged->compiled;
    const char *new_name = merger->request.new_name;
    const PtxItems targets =
        new_name ? functions_called(compiled, new_name) : stale_targets(merger->merged, change);
    if (targets.count > 1)
        return str_format("it may have become any of these, so name one with --to: %s", titles_of(targets));
    if (!targets.count || targets.items[0]->is_kernel != change_is_kernel(change))
        return "no function can take its place; if one does, name it with --to";
    *target = targets.items[0];
    if (new_name || str_equal((*target)->key, change->key) || has_same_code(change, compiled, *target))
        return NULL;
    return str_format("no function has its name or its code\nhint: if it has become %s, say so:  %s --to %s",
                      ptx_item_title(*target),
                      change_command(merger->editable, merger->merged, change, "merge"),
                      shell_quote(distinct_name((*target)->name, ptx_functions(compiled))));
}

static const char *merge_function(const Merger *merger, const Change *change, Change *carried)
{
    const PtxModule *compiled = merger->merged->compiled;
    if (change->item && conflict_marker(change->item->text))
        return "it still has the markers of an earlier merge; resolve those first, or reset it";
    if (!merger->request.new_name && change_applies(change, compiled, merger->evidence)) {
        *carried = *change;
        carried->pin = NULL;
        return NULL;
    }
    if (!can_rebase(change) && change->fingerprint)
        return "a pin of format 1 does not hold its base; build the source that it was made for, and pin it "
               "again";
    if (!can_rebase(change))
        return "only a function whose base is known can be merged; keep it or drop it";
    const PtxItem *target = NULL;
    const char *refusal = find_target(merger, change, &target);
    if (refusal || rebase(change, compiled, target, carried))
        return refusal;
    return "it and the compiler's new code differ too much to be compared";
}

static bool replaces_pin(const Merger *merger, const Change *change)
{
    const MergeOrigin origin = merger->request.origin;
    if (!change->pin || !origin.path)
        return change->pin;
    // A pin for another architecture is still of use there.
    return origin.orphan && str_equal(origin.orphan->arch, merger->editable->arch);
}

static const char *carry(Merger *merger, const Change *stale, Change *carried)
{
    const Change change = with_known_base(merger->editable, merger->merged, stale);
    const char *refusal = merge_function(merger, &change, carried);
    if (refusal)
        return refusal;
    if (changes_find(merger->merged->edited, carried->key) || changes_find(merger->carried, carried->key))
        return str_format("%s has a hand edit already", carried->title);
    if (replaces_pin(merger, stale))
        carried->comment = str_concat(carried->comment, mark_line(MARK_REPLACES, replaced_pin_name(stale)));
    if (!merger->request.origin.path && !stale->pin)
        changes_add(&merger->settled, stale);
    add_with_helpers(&merger->carried, carried, &change,
                     stale->pin ? stale->pin->changes : merger->request.all, merger->merged->compiled);
    return NULL;
}

static MergeResult merge_change(Merger *merger, const Change *stale)
{
    Change carried = *stale;
    MergeResult result = {MERGE_REFUSED, stale->title, .reason = carry(merger, stale, &carried)};
    if (result.reason)
        return result;
    result.outcome = MERGE_CLEAN;
    if (!str_equal(carried.key, stale->key))
        result.new_title = carried.title;
    if (carried.item && conflict_marker(carried.item->text)) {
        result.reason = proposal_reason(carried.item->text);
        result.outcome = result.reason ? MERGE_PROPOSAL : MERGE_CONFLICT;
        result.reset_command = change_command(merger->editable, merger->merged, &carried, "reset");
    }
    return result;
}

// What the user added comes along with the function that names it.
static bool is_helper(const Change *change, const PtxModule *compiled)
{
    return change->item && !change_is_kernel(change) && !change_old_item(change) &&
           !ptx_find(compiled, change->key);
}

static void take_kernel_as_new_name(MergeRequest *request, const PtxModule *compiled)
{
    if (request->chosen.count || request->new_name || !request->kernel)
        return;
    const PtxItems named = functions_called(compiled, request->kernel);
    if (named.count != 1 || name_match(named.items[0]->name, request->kernel) < request->match)
        return;
    request->new_name = named.items[0]->name;
    EACH (change, request->all)
        if (change->item && (change_has_vanished(change, compiled) || names_lambda(change->item->name)))
            changes_add(&request->chosen, change);
}

bool merge_candidates(const Editable *editable, const Merged *merged, MergeOrigin origin, Changes *all)
{
    const char *module_id = editable->unit.module_id;
    *all = (Changes){0};
    if (!origin.path) {
        changes_extend(all, merged->stale_edits);
        changes_extend(all, merged->stale_pins);
        EACH (change, merged->conflicts)
            if (!changes_find(merged->stale_edits, change->key))
                changes_add(all, change);
        return true;
    }
    if (origin.orphan && origin.orphan->is_edit)
        return orphan_edits(editable->store.layout, origin.path, module_id, all);
    const Pin *pin = pin_read(origin.path, module_id);
    if (pin)
        *all = pin_subjects(pin);
    return pin;
}

static Changes pins_among(Changes changes)
{
    Changes pins = {0};
    EACH (change, changes)
        if (change->pin)
            changes_add(&pins, change);
    return pins;
}

bool edits_merge(Editable *editable, const Merged *merged, const MergeRequest *request, MergeResults *results)
{
    Merger merger = {editable, merged, *request, .evidence = pin_context(editable).evidence};
    *results = (MergeResults){0};
    if (!request->origin.path && !check_one_pin_each(editable, merged, pins_among(request->chosen), "merge"))
        return false;
    take_kernel_as_new_name(&merger.request, merged->compiled);
    const Changes chosen = merger.request.chosen;
    if (merger.request.new_name && chosen.count > 1) {
        PUSH(results,
             {MERGE_REFUSED, list_join(changes_titles(chosen), "; "),
              .reason = str_format("only one of these can become %s, so choose with --kernel and --to",
                                   merger.request.new_name)});
        return true;
    }
    EACH (change, chosen)
        if (!request->origin.path || !is_helper(change, merged->compiled))
            PUSH(results, merge_change(&merger, change));
    return !merger.carried.count || edits_settle(editable, merged, merger.settled, merger.carried);
}
