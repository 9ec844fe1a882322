// `cuninja ptx merge`.
#include "base/file.h"
#include "base/path.h"
#include "cli/ptx_common.h"
#include "edits/hints.h"
#include "edits/settle.h"
#include "edits/stale.h"
#include "ptx/marks.h"
#include "ptx/module_id.h"
#include "ptx/rebase.h"

#include <stdio.h>

typedef struct {
    const char *from;     // the path that --from names, as the build spells it
    const Orphan *orphan; // if that is one
    bool acted;
    StrList faults;
} Merging;

// One file's merge.
typedef struct {
    const Selection *selection;
    Merging *merging;
    Editable *editable;
    Merged merged;
    Changes settled, carried;
} Work;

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

// Leaves the cause in `fault` if there is none.
static const PtxItem *find_target(const Work *work, const Change *change, const char *new_name,
                                  const char **fault)
{
    const Merged *merged = &work->merged;
    const PtxItems targets =
        new_name ? functions_called(merged->compiled, new_name) : stale_targets(merged, change);
    if (targets.count == 1 && targets.items[0]->is_kernel == change_is_kernel(change))
        return targets.items[0];
    if (targets.count > 1)
        *fault = str_format("it may have become any of these, so name one with --to: %s", titles_of(targets));
    else
        *fault = "no function can take its place; if one does, name it with --to";
    return NULL;
}

static bool replaces_pin(const Work *work, const Change *change)
{
    const Merging *merging = work->merging;
    if (!change->pin || !merging->from)
        return change->pin;
    // A pin for another architecture is still of use there.
    return merging->orphan && str_equal(merging->orphan->arch, work->editable->arch);
}

static const char *carry(Work *work, const Change *stale, Changes siblings, const char *new_name)
{
    const PtxModule *compiled = work->merged.compiled;
    const Change change = with_known_base(work->editable, &work->merged, stale);
    Change carried = change;
    const char *fault = NULL;
    if (change.item && conflict_marker(change.item->text))
        return "it still has the conflict markers of an earlier merge; resolve those first, or reset it";
    if (!new_name && change_fits(&change, compiled)) {
        carried.pin = NULL;
    } else if (!can_rebase(&change)) {
        if (change.fingerprint)
            return "a pin of format 1 does not hold its base; build the source that it was made for, and pin "
                   "it again";
        return "only a function whose base is known can be merged; keep it or drop it";
    } else {
        const PtxItem *target = find_target(work, &change, new_name, &fault);
        if (!target)
            return fault;
        if (!rebase(&change, compiled, target, &carried))
            return "it and the compiler's new code differ too much to be set side by side";
    }
    if (changes_find(work->merged.edited, carried.key) || changes_find(work->carried, carried.key))
        return str_format("%s has a hand edit already", carried.title);
    if (replaces_pin(work, stale))
        carried.comment = str_concat(carried.comment, mark_line(MARK_REPLACES, replaced_pin_name(stale)));
    if (!work->merging->from && !stale->pin)
        changes_add(&work->settled, stale);
    add_with_helpers(&work->carried, &carried, &change, siblings, compiled);
    if (carried.item && conflict_marker(carried.item->text))
        ADD(&work->merging->faults,
            str_format("the merge of %s has conflicts, marked in %s\n"
                       "hint: write the right code in place of the markers, or drop the edit with `%s`",
                       carried.title,
                       workspace_shown(&work->selection->workspace, work->editable->store.path),
                       change_command(work->editable, &work->merged, &carried, "reset")));
    else if (str_equal(carried.key, change.key))
        printf("merged %s in %s\n", change.title, editable_label(work->editable));
    else
        printf("merged %s onto %s in %s\n", change.title, carried.title, editable_label(work->editable));
    return NULL;
}

// What the user added comes along with the function that names it.
static bool is_helper(const Change *change, const PtxModule *compiled)
{
    return change->item && !change_is_kernel(change) && !change_old_item(change) &&
           !ptx_find(compiled, change->key);
}

// --kernel may give the new name of the one function that has lost its own.
static Changes homeless(const Work *work, Changes all)
{
    Changes found = {0};
    EACH (change, all)
        if (change->item &&
            (change_has_vanished(change, work->merged.compiled) || names_lambda(change->item->name)))
            changes_add(&found, change);
    return found;
}

static void carry_all(Work *work, Changes all)
{
    const Options *options = work->selection->options;
    const char *new_name = options->new_name;
    Changes chosen = selection_filter(work->selection, all);
    const PtxItems named =
        options->kernel ? functions_called(work->merged.compiled, options->kernel) : (PtxItems){0};
    if (!chosen.count && !new_name && named.count == 1 &&
        selection_chooses(work->selection, named.items[0]->name)) {
        chosen = homeless(work, all);
        new_name = named.items[0]->name;
    }
    if (new_name && chosen.count > 1) {
        work->merging->acted = true;
        ADD(&work->merging->faults,
            str_format("only one of these can become %s, so choose with --kernel and --to: %s", new_name,
                       list_join(changes_titles(chosen), "; ")));
        return;
    }
    EACH (change, chosen) {
        if (work->merging->from && is_helper(change, work->merged.compiled))
            continue;
        work->merging->acted = true;
        const char *fault = carry(work, change, change->pin ? change->pin->changes : all, new_name);
        if (fault)
            ADD(&work->merging->faults, str_format("cannot merge %s: %s", change->title, fault));
    }
}

static bool read_origin(const Work *work, Changes *changes)
{
    const Merging *merging = work->merging;
    const char *module_id = work->editable->unit.module_id;
    if (merging->orphan && merging->orphan->is_edit)
        return orphan_edits(work->editable->store.layout, merging->from, module_id, changes);
    Bytes text;
    const Pin *pin = file_load(merging->from, &text) ? pin_parse(merging->from, text.data, module_id) : NULL;
    if (pin)
        *changes = pin_subjects(pin);
    return pin;
}

static bool merge_file(const Selection *selection, Editable *editable, void *context)
{
    Work work = {selection, context, editable, .settled = {0}};
    Changes all = {0};
    if (editable->unit.frozen)
        return true;
    if (!editable_merge(editable, &work.merged))
        return false;
    if (!work.merging->from) {
        if (!check_one_pin_each(editable, &work.merged, selection_filter(selection, work.merged.stale_pins),
                                "merge"))
            return false;
        changes_extend(&all, work.merged.stale_edits);
        changes_extend(&all, work.merged.stale_pins);
    } else if (!read_origin(&work, &all)) {
        return false;
    }
    carry_all(&work, all);
    if (!work.carried.count)
        return true;
    if (!edits_settle(editable, &work.merged, work.settled, work.carried))
        return false;
    return work.merging->faults.count ? file_touch(editable->store.path) : settle_if_possible(editable);
}

static bool open_with_origin(const Options *options, Selection *selection, Merging *merging)
{
    if (!selection_open(options, selection) || !selection_require(selection))
        return false;
    if (!selection->operand)
        return fail("--from needs the SOURCE to carry it into");
    const Layout *layout = selection->search.layout;
    const char *real = path_real(path_join(selection->workspace.start, options->from));
    merging->from = path_local(layout->root, real);
    const Orphans orphans = orphans_find(layout, selection->workspace.units, true).orphans;
    Orphans origin = {0};
    EACH (orphan, orphans) {
        if (!str_equal(path_real(orphan->path), real))
            continue;
        merging->orphan = orphan;
        merging->from = orphan->path;
    }
    PUSH(&origin, merging->orphan
                      ? *merging->orphan
                      : (Orphan){.pin = pin_parse(real, str_or(file_text(real), ""), NEUTRAL_MODULE_ID)});
    return selection_refresh(selection) && selection_match_kernel(selection, origin);
}

// An edit that has moved whole is no longer in its old file.
static bool drop_origin(const Selection *selection, const Merging *merging)
{
    const char *copy = NULL;
    if (!merging->orphan || !merging->orphan->is_edit || selection->options->kernel || merging->faults.count)
        return true;
    return edits_reset_orphan(selection->search.layout, merging->from, &copy);
}

bool command_ptx_merge(const Options *options)
{
    Selection selection;
    Merging merging = {0};
    const bool is_open =
        options->from ? open_with_origin(options, &selection, &merging) : open_touched(options, &selection);
    if (!is_open || !selection_each(&selection, merge_file, &merging) || !drop_origin(&selection, &merging))
        return false;
    fflush(stdout);
    if (merging.faults.count)
        return fail("%s", list_join(merging.faults, "\ncuninja: error: "));
    if (merging.acted)
        note("the result is a hand edit: review it with `%s`, and then pin it",
             ptx_command(selection.search.layout, LIST("diff")));
    else
        note("%s has no stale edit or pin", subject_of(options));
    return true;
}
