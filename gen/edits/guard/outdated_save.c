// Saves from an editor that was open while cuninja renewed the file. Nothing in such a save tells its old
// code from a hand edit back to that code, so the user has to say which it is.
#include "base/arena.h"
#include "edits/changes/lineage.h"
#include "edits/guard/history.h"
#include "edits/guard/versions.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

// An earlier version of the compiler's PTX.
typedef struct {
    const PtxModule *module;
    const char *name; // of its saved copy
    Changes typed;    // what the save has changed in it
} Origin;

typedef struct {
    Versions *versions;
    PtxHistory history;
    const char *module_id;
    Map by_key; // the origin that each item shows signs of
    const Origin *of_file;
    const PtxModule *last_saved;
} Search;

static LineSet lines_in(const PtxModule *module, const char *key)
{
    return lines_of(item_with_lead(ptx_find(module, key)));
}

static const char *with_own_id(const Search *search, const char *text)
{
    return search->module_id ? with_module_id(text, search->module_id) : text;
}

static bool has_mark(const PtxItem *item, Mark mark)
{
    return item && mark_values(str_copy(item->lead.data, item->lead.size), mark).count;
}

static bool is_unsettled(const PtxItem *item)
{
    return has_mark(item, MARK_STALE) || has_mark(item, MARK_OUTDATED);
}

// Whether a build has let this item pass as it now is, or as missing.
static bool is_accepted(const Search *search, const char *key)
{
    const PtxItem *seen = ptx_find(search->versions->seen, key);
    const PtxItem *item = ptx_find(search->versions->text, key);
    return !is_unsettled(seen) && tokens_equal(item_with_lead(seen), item_with_lead(item));
}

// The nearest earlier form of the item that `edit` stems from, rather than from the base or from `allowed`.
static const HistoryEntry *earlier_form(const Search *search, const char *key, LineSet edit, LineSet allowed)
{
    const LineSet base = lines_in(search->versions->base, key);
    const HistoryEntries forms = history_of_item(&search->history, key);
    const HistoryEntry *nearest = NULL;
    size_t least = SIZE_MAX;
    EACH (form, forms) {
        const LineSet old = lines_of(bytes_of(with_own_id(search, history_text(*form))));
        if (old.count && lines_stem_from(edit, old, base) && lines_stem_from(edit, old, allowed) &&
            lines_distance(edit, old) <= least) {
            nearest = *form;
            least = lines_distance(edit, old);
        }
    }
    return nearest;
}

// The form that the item has rightly stemmed from so far: the base, unless it was kept over a source change.
static LineSet allowed_form(const Search *search, const char *key)
{
    const Versions *versions = search->versions;
    const LineSet base = lines_in(versions->base, key);
    const PtxItem *seen = ptx_find(versions->seen, key);
    if (!seen || is_unsettled(seen))
        return base;
    const LineSet edit = lines_of(item_with_lead(seen));
    const HistoryEntry *form = lines_distance(edit, base) ? earlier_form(search, key, edit, base) : NULL;
    return form ? lines_of(bytes_of(with_own_id(search, history_text(form)))) : base;
}

// With `form` NULL, the item is missing.
static void note_origin(Search *search, const char *key, const HistoryEntry *form)
{
    const Versions *versions = search->versions;
    const char *text = history_version(&search->history, key, form, versions->text);
    const PtxModule *module = text ? ptx_parse(versions->store->path, with_own_id(search, text)) : NULL;
    if (!module)
        return;
    Origin *origin = NEW(Origin);
    *origin = (Origin){module, store_copy_name(module->text.data), changes_between(module, versions->text)};
    map_put(&search->by_key, key, origin);
    if (!search->of_file)
        search->of_file = origin;
}

// One version serves most items, and takes long to put together.
static bool shares_origin(Search *search, const char *key, const HistoryEntry *form)
{
    if (!search->of_file)
        return false;
    const Bytes known = item_with_lead(ptx_find(search->of_file->module, key));
    if (!bytes_are(known, with_own_id(search, history_text(form))))
        return false;
    map_put(&search->by_key, key, search->of_file);
    return true;
}

static Map keys_named_in(const PtxModule *module)
{
    Map keys = {0};
    EACH (item, module->items) {
        const PtxItems named = item->kind == ITEM_DEBUG ? (PtxItems){0} : items_named_by(module, item);
        EACH (other, named)
            map_add(&keys, (*other)->key);
    }
    return keys;
}

// A declaration holds no code, and a string's name means nothing once the compiler has dropped it.
static bool can_show_origin(const Versions *versions, const PtxItem *item)
{
    return item->kind != ITEM_DECLARATION && !is_unsettled(item) &&
           (!item->is_generated || ptx_find(versions->base, item->key));
}

static void find_origins(Search *search)
{
    const Versions *versions = search->versions;
    EACH (item, versions->text->items) {
        if (!can_show_origin(versions, item) || is_accepted(search, item->key))
            continue;
        const HistoryEntry *form =
            earlier_form(search, item->key, lines_of(item_with_lead(item)), allowed_form(search, item->key));
        if (form && !shares_origin(search, item->key, form))
            note_origin(search, item->key, form);
    }
    // What is named by others goes missing with them, and they show where they come from.
    Map named = {0};
    EACH (change, versions->edits) {
        if (change->item || is_accepted(search, change->key) ||
            has_mark(ptx_find(versions->seen, change->key), MARK_KEPT))
            continue;
        if (!named.count)
            named = keys_named_in(versions->base);
        if (!map_get(&named, change->key) && !shares_origin(search, change->key, NULL))
            note_origin(search, change->key, NULL);
    }
}

// An item that shows no signs of its own comes from where the rest of the save does, unless it is newer.
static const Origin *origin_of(const Search *search, const Change *change)
{
    const Origin *origin = map_get(&search->by_key, change->key);
    if (origin || !search->of_file || is_unsettled(change->item))
        return origin;
    origin = search->of_file;
    const LineSet edit = lines_of(item_with_lead(change->item));
    const bool is_newer = lines_distance(edit, lines_in(search->versions->base, change->key)) <
                          lines_distance(edit, lines_in(origin->module, change->key));
    const bool names_old_data = change->item && !changes_find(origin->typed, change->key);
    return is_newer || (is_accepted(search, change->key) && !names_old_data) ? NULL : origin;
}

static bool is_pinned(const Versions *versions, const char *key)
{
    return !str_equal(item_digest(versions->base, ptx_find(versions->base, key)),
                      item_digest(versions->written, ptx_find(versions->written, key)));
}

// Whether the change holds other code than the file should, and not just other labels and line numbers.
static bool brings_old_code(const Versions *versions, const Change *change)
{
    const PtxModule *due = is_pinned(versions, change->key) ? versions->written : versions->compiled;
    const PtxItem *item = ptx_find(due, change->key);
    const PtxItem *either = change->item ? change->item : item;
    if (!either || either->kind == ITEM_DEBUG || (!change->item && either->kind == ITEM_DECLARATION))
        return false;
    return !item || !change->item ||
           !str_equal(canonical_text(due, item), canonical_text(change->module, change->item));
}

// A mark needs an item to stand on, so a missing one comes back.
static void add_outdated(const Versions *versions, Change change, const char *name, Changes *edits)
{
    if (!brings_old_code(versions, &change))
        return;
    if (!change.item) {
        change.module = versions->written;
        change.item = ptx_find(versions->written, change.key);
    }
    change.comment = mark_line(MARK_OUTDATED, name);
    changes_add(edits, &change);
}

// A buffer from before both a pin's removal and a change of the source shows that by its other items. Without
// such signs, the user has made the same edit again.
static bool undoes_pin_change(const Search *search, const Change *change)
{
    const Versions *versions = search->versions;
    return change->item && !is_accepted(search, change->key) &&
           history_has_replaced(&search->history, change->item, *change->comment) &&
           (is_pinned(versions, change->key) ||
            history_has_pin_change(&search->history, versions->base->text.data));
}

static bool was_edited_under_mark(const Versions *versions, const Change *change)
{
    const PtxItem *seen = ptx_find(versions->seen, change->key);
    return has_mark(change->item, MARK_OUTDATED) && seen && !tokens_equal(seen->text, change->item->text);
}

// Adds the change to `edits` as it should be, if at all.
static bool add_marked(Search *search, Change change, Changes *edits)
{
    Versions *versions = search->versions;
    const Origin *origin = origin_of(search, &change);
    const Change *typed = origin ? changes_find(origin->typed, change.key) : NULL;
    const PtxModule *old = origin ? origin->module : versions->base;
    if (typed && typed->item) {
        change.comment = with_mark(without_marks(typed->comment, MARK_ABSORBED), MARK_STALE, origin->name);
        changes_add(edits, &change);
    } else if (!typed && (origin || undoes_pin_change(search, &change))) {
        add_outdated(versions, change, origin ? origin->name : store_copy_name(old->text.data), edits);
    } else if (was_edited_under_mark(versions, &change)) {
        change.comment = with_mark_in_place_of(change.comment, MARK_STALE, MARK_OUTDATED);
        changes_add(edits, &change);
    } else {
        changes_add(edits, &change);
        return true;
    }
    versions->is_marked = true;
    if (search->last_saved == old)
        return true;
    search->last_saved = old;
    return store_save_copy(versions->store, old->text.data);
}

bool mark_old_copy(Versions *versions)
{
    if (versions->text == versions->seen)
        return true;
    Search search = {versions, history_read(store_history_path(versions->store)),
                     .module_id = module_id_in(versions->base->text.data)};
    find_origins(&search);
    Changes edits = {0};
    EACH (change, versions->edits)
        if (!add_marked(&search, *change, &edits))
            return false;
    versions->edits = edits;
    return true;
}
