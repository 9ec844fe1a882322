#include "edits/guard/stale.h"

#include "base/shell.h"
#include "edits/changes/pin_format_1.h"
#include "edits/changes/proposal.h"
#include "edits/guard/hints.h"
#include "edits/merge/rebase.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"

enum { MOST_NAMED = 3 };

const char *stale_cause(const Merged *merged, const Change *change)
{
    const PtxModule *compiled = merged->compiled;
    if (change_has_vanished(change, compiled) && change_is_kernel(change))
        return "the compiler no longer makes a kernel of that name and signature";
    if (change_has_vanished(change, compiled))
        return "the compiler no longer makes it";
    const char *then = change->pin ? change->pin->toolkit : ptx_toolkit(merged->base);
    if (!str_equal(then, ptx_toolkit(compiled)))
        return str_format("it was made with the toolkit CUDA %s, and CUDA %s compiles it differently", then,
                          ptx_toolkit(compiled));
    const ItemDependencies lost = change_lost_dependencies(change, compiled);
    const bool is_same = change->old && str_equal(item_digest(change->old, change_old_item(change)),
                                                  item_digest(compiled, ptx_find(compiled, change->key)));
    if (!is_same || !lost.count)
        return "the compiler's PTX for it, or for data that it names, has changed";
    if (dependency_is_twins(lost.items))
        return "a lambda with the same code has come, gone or moved, so its name may now belong to another "
               "lambda";
    return str_format("%s, which it uses, has changed", demangle(key_symbol(lost.items->key)));
}

Change with_known_base(const Editable *editable, const Merged *merged, const Change *change)
{
    Change known = *change;
    if (change->old || !change->fingerprint)
        return known;
    const PtxModule *base = merged->compiled;
    if (!fingerprint_matches(change, base))
        base = merged->base;
    if (!fingerprint_matches(change, base))
        base = ptx_parse(editable->store.path, str_or(store_previous_base(&editable->store), ""));
    if (fingerprint_matches(change, base))
        known.old = base;
    return known;
}

PtxItems stale_targets(const Merged *merged, const Change *change)
{
    if (!can_rebase(change))
        return (PtxItems){0};
    // Most functions keep their names, and then the others do not matter.
    Map taken = {0};
    if (!ptx_find(merged->compiled, change->key) || names_lambda(change->item->name)) {
        EACH (other, merged->edited)
            map_add(&taken, other->key);
        EACH (other, merged->pinned)
            map_add(&taken, other->key);
    }
    const PtxModule *earlier = change->pin ? merged->base : change->old;
    if (!ptx_find(earlier, change->key))
        earlier = NULL;
    return rebase_targets(change, merged->compiled, earlier, &taken);
}

static void hint_merge(const Editable *editable, const Merged *merged, const Change *change)
{
    const Change known = with_known_base(editable, merged, change);
    const PtxItems targets = stale_targets(merged, &known);
    const char *command = change_command(editable, merged, change, "merge");
    if (targets.count == 1 && str_equal(targets.items[0]->key, change->key)) {
        hint("carry it onto the new code:    %s", command);
        return;
    }
    for (size_t i = 0; i < targets.count && i < MOST_NAMED; i++)
        hint("carry it onto %s:  %s --to %s", ptx_item_title(targets.items[i]), command,
             shell_quote(distinct_name(targets.items[i]->name, ptx_functions(merged->compiled))));
}

static void hint_fixes(const Editable *editable, const Merged *merged, const Change *change)
{
    hint("see the difference:            %s", change_command(editable, merged, change, "diff"));
    hint_merge(editable, merged, change);
    hint("drop it (a copy is kept):      %s", drop_command(editable, merged, change));
    if (!change_has_vanished(change, merged->compiled))
        hint("keep it against the new base:  %s", change_command(editable, merged, change, "keep"));
}

bool refuse_stale(const Editable *editable, const Merged *merged)
{
    const Changes stale = changes_joined(merged->stale_edits, merged->stale_pins);
    const size_t named = stale.count < MOST_NAMED ? stale.count : MOST_NAMED;
    StrList faults = {0};
    for (const Change *change = stale.items; change < stale.items + named; change++)
        ADD(&faults,
            str_format("the %s of %s in %s is stale: %s", change->pin ? "pin" : "hand edit", change->title,
                       change->pin ? change->pin->path : editable->store.path, stale_cause(merged, change)));
    fail("%s", list_join(faults, "\ncuninja: error: "));
    for (size_t i = 0; i < named; i++)
        hint_fixes(editable, merged, &stale.items[i]);
    if (stale.count > named)
        hint("see the other %zu:  %s", stale.count - named, editable_command(editable, "status"));
    return false;
}

bool check_one_pin_each(const Editable *editable, const Merged *merged, Changes chosen, const char *verb)
{
    EACH (change, chosen) {
        if (changes_find(chosen, change->key) == change)
            continue;
        fail("%s has several stale pins, and only one can be in use", change->title);
        EACH (rival, chosen)
            if (str_equal(rival->key, change->key))
                hint("choose one:  %s", change_command(editable, merged, rival, verb));
        return false;
    }
    return true;
}

bool refuse_conflict(const Editable *editable, const Merged *merged)
{
    const Change *change = merged->conflicts.items;
    const Bytes text = change->module->text;
    const char *reason = proposal_reason(change->item->text);
    if (reason) {
        fail("the merge of %s is a proposal, since this may bear on your edit: %s", change->title, reason);
        hint("check the function, and delete the marker's line to accept it");
    } else {
        fail("the merge of %s has a conflict", change->title);
        hint("write what it should be in place of the markers, and all between them");
    }
    return hint("or drop it (a copy is kept):   %s", change_command(editable, merged, change, "reset")) ||
           fail_place((Place){editable->store.path, text,
                              (size_t)(conflict_marker(change->item->text) - text.data)});
}
