// `cuninja ptx diff`.
#include "workspace/ptx_commands.h"

#include "base/file.h"
#include "base/path.h"
#include "edits/guard/stale.h"
#include "edits/merge/rebase.h"
#include "formats/binary/demangle.h"
#include "workspace/pins_on_disk.h"
#include "workspace/selection.h"

typedef struct {
    const Editable *editable;
    Merged merged;
    PtxDifferences *rows;
} Differ;

static void add_remark(const Differ *differ, const char *remark)
{
    PUSH(differ->rows, {.remark = str_format("%s: %s", editable_label(differ->editable), remark)});
}

static void add_difference(const Differ *differ, const char *title, StrList labels, const char *old,
                           const char *new)
{
    StrList headings = {0};
    EACH (label, labels)
        ADD(&headings, str_format("%s: %s (%s)", editable_label(differ->editable), title, *label));
    PUSH(differ->rows, {NULL, headings, old, new});
}

static void add_edit(const Differ *differ, const Change *change, const PtxModule *base, StrList labels)
{
    add_difference(differ, change->title, labels, item_for_reading(base, ptx_find(base, change->key), ""),
                   item_for_reading(change->module, change->item, change->comment));
}

static void add_compilers_change(const Differ *differ, const PtxModule *old, const PtxItem *then,
                                 const PtxItem *now)
{
    add_difference(differ, ptx_item_title(then), LIST("compiler, before", "compiler, now"),
                   item_in_terms_of(old, then, old, then),
                   item_in_terms_of(differ->merged.compiled, now, old, then));
}

// A pin holds only digests of what its function uses, but the build folder may still have the text.
static void add_dependencies(const Differ *differ, const Change *change)
{
    const Merged *merged = &differ->merged;
    const ItemDependencies lost = change_lost_dependencies(change, merged->compiled);
    const PtxModule *old = change->pin ? merged->base : change->old;
    EACH (dependency, lost) {
        const PtxItem *then = dependency_holds(dependency, old) ? ptx_find(old, dependency->key) : NULL;
        if (dependency_is_twins(dependency))
            add_remark(differ,
                       str_concat(change->title, ": the set of lambdas with the same code has changed"));
        else if (!then)
            add_remark(differ, str_format("%s uses %s, which has changed", change->title,
                                          demangle(key_symbol(dependency->key))));
        else
            add_compilers_change(differ, old, then, ptx_find(merged->compiled, dependency->key));
    }
}

static void add_unfit(const Differ *differ, const char *kind, Changes changes)
{
    const Merged *merged = &differ->merged;
    EACH (each, changes) {
        const Change change = with_known_base(differ->editable, merged, each);
        const PtxItem *then = change_old_item(&change);
        if (!then) {
            add_edit(differ, &change, merged->compiled, LIST("compiler, now", kind));
            continue;
        }
        const PtxItems targets = stale_targets(merged, &change);
        const PtxItem *now = targets.count == 1 ? targets.items[0] : ptx_find(merged->compiled, change.key);
        add_edit(differ, &change, change.old, LIST("compiler, before", kind));
        if (!now || !str_equal(now->key, change.key))
            add_remark(differ, str_format("%s: %s", change.title, stale_cause(merged, &change)));
        if (now) {
            add_compilers_change(differ, change.old, then, now);
            add_dependencies(differ, &change);
        }
    }
}

static void add_fitting(const Differ *differ, const char *kind, Changes changes)
{
    const Merged *merged = &differ->merged;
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
        add_edit(differ, &change, base, LIST("compiler", kind));
    }
}

static bool diff_file(const Selection *selection, Editable *editable, void *rows)
{
    Differ differ = {editable, .rows = rows};
    Merged *merged = &differ.merged;
    if (!editable_merge(editable, merged))
        return false;
    add_fitting(&differ, "hand edit", selection_filter(selection, merged->edited));
    add_unfit(&differ, "stale hand edit", selection_filter(selection, merged->stale_edits));
    add_fitting(&differ, "pin", selection_filter(selection, merged->pinned));
    add_unfit(&differ, "stale pin", selection_filter(selection, merged->stale_pins));
    add_unfit(&differ, "skipped pin", selection_filter(selection, merged->pins.skipped));
    return true;
}

static void add_pin_file(const Pin *pin, PtxDifferences *rows)
{
    EACH (change, pin->changes) {
        const char *heading = str_format("%s: %s", pin->path, change->title);
        PUSH(rows, {NULL, LIST(str_concat(heading, " (compiler)"), str_concat(heading, " (pin)")),
                    item_for_reading(change->old, change_old_item(change), ""),
                    item_for_reading(change->module, change->item, change->comment)});
    }
}

// Unless there are pins to show, the error that led here stands.
static bool diff_pin_files(const Query *query, PtxDifferences *rows)
{
    Pins pins = {0};
    if (!pins_on_disk(query, &pins) || !pins.count)
        return false;
    EACH (pin, pins)
        add_pin_file(*pin, rows);
    return true;
}

static bool was_never_built(const Query *query)
{
    BuildFolder folder;
    return !query->wrapper && build_folder_load(query_build(query), &folder) && !folder.description;
}

// A pin holds its base, so it needs no build. A build adds whether the base still holds.
bool ptx_diff(const Query *query, PtxDifferences *differences)
{
    Selection selection;
    const char *start = path_cwd();
    const bool is_new = was_never_built(query);
    const bool names_pin = query_names_pin_file(query);
    if (is_new && names_pin && diff_pin_files(query, differences))
        return true;
    if (selection_open_touched(query, &selection))
        return selection_each(&selection, diff_file, differences);
    FOLDER_VISIT(visit, start);
    if (!(is_new || names_pin) || !visit.is_inside || !diff_pin_files(query, differences))
        return false;
    note("no build here has these pins, so each is shown against the code that it was made from");
    return true;
}
