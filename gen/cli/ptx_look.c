// `cuninja ptx path` and `diff`.
#include "base/file.h"
#include "cli/options.h"
#include "edits/guard/stale.h"
#include "edits/merge/rebase.h"
#include "formats/binary/demangle.h"
#include "workspace/difference.h"
#include "workspace/selection.h"

#include <stdio.h>

bool command_ptx_path(const Options *options)
{
    Selection selection;
    if (!selection_open(&options->query, &selection) || !selection_require(&selection))
        return false;
    StrList missing = {0};
    EACH (selected, selection.files)
        if (!selected->unit->frozen && !file_exists(selected->ptx.path))
            ADD(&missing, selected->ptx.path);
    if (!workspace_build(&selection.workspace, missing) || !selection_match_kernel(&selection, (Orphans){0}))
        return false;
    selection_drop_dead_outputs(&selection);
    const Unit *frozen = NULL;
    size_t count = 0;
    EACH (selected, selection.files) {
        if (selected->unit->frozen) {
            frozen = selected->unit;
        } else if (selection_has_kernel(&selection, selected)) {
            puts(workspace_shown(&selection.workspace, selected->ptx.path));
            count++;
        }
    }
    return count || !frozen || fail("the PTX of %s cannot be edited: %s", frozen->source, frozen->frozen);
}

static bool print_difference(const Editable *editable, const char *title, StrList labels, StrList texts)
{
    StrList headings = {0};
    EACH (label, labels)
        ADD(&headings, str_format("%s: %s (%s)", editable_label(editable), title, *label));
    return difference_print(headings, texts.items[0], texts.items[1]);
}

static bool print_edit(const Editable *editable, const Change *change, const PtxModule *base, StrList labels)
{
    return print_difference(editable, change->title, labels,
                            LIST(item_for_reading(base, ptx_find(base, change->key), ""),
                                 item_for_reading(change->module, change->item, change->comment)));
}

static bool print_compilers_change(const Editable *editable, const PtxModule *old, const PtxItem *then,
                                   const PtxModule *compiled, const PtxItem *now)
{
    return print_difference(
        editable, ptx_item_title(then), LIST("compiler, before", "compiler, now"),
        LIST(item_in_terms_of(old, then, old, then), item_in_terms_of(compiled, now, old, then)));
}

// A pin holds only digests of what its function uses, but the build folder may still have the text.
static bool print_dependencies(const Editable *editable, const Merged *merged, const Change *change)
{
    const ItemDependencies lost = change_lost_dependencies(change, merged->compiled);
    const PtxModule *old = change->pin ? merged->base : change->old;
    EACH (dependency, lost) {
        const PtxItem *then = dependency_holds(dependency, old) ? ptx_find(old, dependency->key) : NULL;
        if (dependency_is_twins(dependency))
            printf("%s: %s: the lambdas with the same code are others now\n", editable_label(editable),
                   change->title);
        else if (!then)
            printf("%s: %s uses %s, which has changed\n", editable_label(editable), change->title,
                   demangle(key_symbol(dependency->key)));
        else if (!print_compilers_change(editable, old, then, merged->compiled,
                                         ptx_find(merged->compiled, dependency->key)))
            return false;
    }
    return true;
}

static bool print_unfit(const Editable *editable, const Merged *merged, const char *kind, Changes changes)
{
    EACH (each, changes) {
        const Change change = with_known_base(editable, merged, each);
        const PtxItem *then = change_old_item(&change);
        if (!then) {
            if (!print_edit(editable, &change, merged->compiled, LIST("compiler, now", kind)))
                return false;
            continue;
        }
        const PtxItems targets = stale_targets(merged, &change);
        const PtxItem *now = targets.count == 1 ? targets.items[0] : ptx_find(merged->compiled, change.key);
        if (!print_edit(editable, &change, change.old, LIST("compiler, before", kind)))
            return false;
        if (!now || !str_equal(now->key, change.key))
            printf("%s: %s: %s\n", editable_label(editable), change.title, stale_cause(merged, &change));
        if (now && !print_compilers_change(editable, change.old, then, merged->compiled, now))
            return false;
        if (now && !print_dependencies(editable, merged, &change))
            return false;
    }
    return true;
}

static bool print_fitting(const Editable *editable, const Merged *merged, const char *kind, Changes changes)
{
    // As they stand in the result, where generated names are those of the compiler's PTX.
    const bool is_carried =
        !merged->stale_edits.count && !merged->stale_pins.count && !merged->conflicts.count;
    EACH (each, changes) {
        Change change = *each;
        if (is_carried && change.item && ptx_find(merged->result, change.key)) {
            change.module = merged->result;
            change.item = ptx_find(merged->result, change.key);
        }
        const PtxModule *base = is_carried || !change.old ? merged->compiled : change.old;
        if (!print_edit(editable, &change, base, LIST("compiler", kind)))
            return false;
    }
    return true;
}

static bool diff_file(const Selection *selection, Editable *editable, void *context)
{
    (void)context;
    Merged merged;
    return editable_merge(editable, &merged) &&
           print_fitting(editable, &merged, "hand edit", selection_filter(selection, merged.edited)) &&
           print_unfit(editable, &merged, "stale hand edit",
                       selection_filter(selection, merged.stale_edits)) &&
           print_fitting(editable, &merged, "pin", selection_filter(selection, merged.pinned)) &&
           print_unfit(editable, &merged, "stale pin", selection_filter(selection, merged.stale_pins)) &&
           print_unfit(editable, &merged, "skipped pin", selection_filter(selection, merged.pins.skipped));
}

bool command_ptx_diff(const Options *options)
{
    Selection selection;
    if (!selection_open(&options->query, &selection) || !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    return selection_refresh(&selection) && selection_match_kernel(&selection, (Orphans){0}) &&
           selection_each(&selection, diff_file, NULL);
}
