#include "edits/guard.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/in_use.h"
#include "ptx/check.h"

#include <unistd.h>

static const char *substitute_path(const char *path)
{
    return path_with_extension(path, ".used");
}

static bool refuse_stale(const Editable *editable, const Merged *merged)
{
    const bool of_pin = !merged->stale_edits.count;
    fail("the %s of %s in %s is stale: %s", of_pin ? "pin" : "hand edit",
         list_join(changes_titles(of_pin ? merged->stale_pins : merged->stale_edits), ", "),
         of_pin ? editable->pin_path : editable->store.path, editable_stale_cause(editable, merged, of_pin));
    hint("see the difference:            %s", editable_command(editable, "diff"));
    hint("drop it (a copy is kept):      %s", editable_command(editable, of_pin ? "unpin" : "reset"));
    return hint("keep it against the new base:  %s", editable_command(editable, "keep"));
}

static bool refuse_frozen(const Editable *editable, Changes changes, bool of_pin)
{
    fail("the %s of %s in %s cannot take effect: %s", of_pin ? "pin" : "hand edit",
         list_join(changes_titles(changes), ", "), of_pin ? editable->pin_path : editable->store.path,
         editable->unit.frozen);
    return hint("build it another way, or drop the edit (a copy is kept): %s%s",
                editable_command(editable, of_pin ? "unpin" : "reset"),
                of_pin ? "; -D pins=false leaves all pins out" : "");
}

static void warn_of_limits(const Editable *editable, const Merged *merged)
{
    const char *previous_text = merged->edited.count ? store_previous_base(&editable->store) : NULL;
    const PtxModule *previous = previous_text ? ptx_parse(editable->store.path, previous_text) : NULL;
    EACH (change, merged->edited) {
        if (!change->item || change->item->kind != ITEM_FUNCTION || !ptx_find(merged->compiled, change->key))
            continue;
        if (!change->item->is_kernel)
            warn("%s: %s is a device function: callers that inlined it keep the old code (__noinline__ "
                 "prevents that)",
                 editable_label(editable), change->title);
        const PtxItem *old = previous ? ptx_find(previous, change->key) : NULL;
        const char *text = old ? canonical_text(change->module, change->item) : NULL;
        if (old && str_equal(canonical_text(previous, old), text) &&
            !str_equal(canonical_text(merged->compiled, ptx_find(merged->compiled, change->key)), text))
            warn("%s: %s now holds the code from before the source changed; if an old copy of the file was "
                 "saved over "
                 "the new one, run: %s",
                 editable_label(editable), change->title, editable_command(editable, "reset"));
    }
}

// nvlink keeps the first copy of a weak function, edited or not, and ptxas takes no byte-order mark.
static bool write_substitute(const Editable *editable, const Merged *merged, const char *on_disk)
{
    Changes changes = {0};
    EACH (change, merged->edited)
        PUSH(&changes, *change);
    EACH (change, merged->pinned)
        PUSH(&changes, *change);
    const char *text =
        editable->unit.relocatable ? with_strong_edits(merged->result, changes) : merged->result->text.data;
    if (!str_equal(text, on_disk))
        return file_update(substitute_path(editable->store.path), bytes_of(text));
    return file_remove(substitute_path(editable->store.path));
}

static bool record(Editable *editable, EditState state)
{
    if (editable->on_disk && str_equal(state.text, editable->text))
        return store_remember(&editable->store, state);
    return store_commit(&editable->store, state, editable->on_disk);
}

// Whatever happens next, the edit is safe.
static bool keep_new_edit(Editable *editable)
{
    EditState seen = editable->state;
    const char *copy = NULL;
    if (!editable->text || str_equal(editable->text, seen.text))
        return true;
    seen.text = editable->text;
    seen.checked = "";
    return (str_equal(seen.text, seen.written) || store_save_copy(&editable->store, seen.text, &copy)) &&
           (!seen.base || store_remember(&editable->store, seen));
}

static bool check_result(const Editable *editable, const Merged *merged)
{
    if (editable->unit.frozen && (merged->edited.count || merged->stale_edits.count))
        return refuse_frozen(editable, merged->edited.count ? merged->edited : merged->stale_edits, false);
    if (editable->unit.frozen && (merged->pinned.count || merged->stale_pins.count))
        return refuse_frozen(editable, editable->pin.changes, true);
    if (merged->stale_edits.count || merged->stale_pins.count)
        return refuse_stale(editable, merged);
    return !editable->unit.object || check_against_stub(merged->compiled, merged->result) ||
           hint("to drop the edit (a copy is kept): %s", editable_command(editable, "reset"));
}

// Stands for all that a pass of the guard has read and left behind, but for the compiler's PTX.
static const char *pass_fingerprint(const Editable *editable, const char *on_disk)
{
    const EditStore *store = &editable->store;
    return hash_list(LIST(unit_json(&editable->unit), editable->pin_text, on_disk,
                          hash_file(substitute_path(store->path)),
                          hash_file(in_use_path(store->layout, store->path))));
}

bool guard_open_file(Editable *editable, bool accept_stale)
{
    const EditState *old = &editable->state;
    if (!accept_stale && str_equal(old->base, editable->compiled) &&
        str_equal(old->checked, pass_fingerprint(editable, editable->on_disk)))
        return in_use_announce_file(editable->store.layout, editable->store.path);

    Merged merged;
    if (!keep_new_edit(editable) || !editable_merge(editable, accept_stale, &merged) ||
        !check_result(editable, &merged))
        return false;
    if (!editable->compiled)
        return true;
    if (accept_stale && editable->pin_text && !merged.skipped.count) {
        editable->pin_text = pin_text(&merged.kept_pin);
        if (!file_update(editable->pin_path, bytes_of(editable->pin_text)))
            return false;
    }
    if (!editable->on_disk && merged.edited.count)
        note("%s was missing, and is back with its hand edit; to drop that: %s", editable->store.path,
             editable_command(editable, "reset"));
    warn_of_limits(editable, &merged);
    const char *text = merged.result->text.data;
    const char *on_disk = editable->on_disk && str_equal(text, editable->text) ? editable->on_disk : text;
    const bool is_plain = !editable->pin_text && str_equal(on_disk, editable->compiled);
    if (!write_substitute(editable, &merged, on_disk) || !in_use_record(editable, &merged))
        return false;
    // The record comes last: it says that all before it has been done.
    const char *checked = is_plain ? "" : pass_fingerprint(editable, on_disk);
    return record(editable, (EditState){editable->compiled, merged.written, text, checked}) &&
           in_use_announce_file(editable->store.layout, editable->store.path);
}

// Nearly every file has no edit and no pin, and needs no parsing.
static bool is_untouched(const Editable *editable)
{
    const EditState *state = &editable->state;
    return state->base && !*state->checked && str_equal(state->base, state->written) &&
           str_equal(state->base, state->text) &&
           (!editable->on_disk || str_equal(editable->on_disk, state->base));
}

static bool pass_untouched(Editable *editable, bool is_leftover)
{
    const EditStore *store = &editable->store;
    const char *compiled = editable->compiled;
    if (!file_remove(substitute_path(store->path)) || !in_use_forget(store->layout, store->path))
        return false;
    if (is_leftover || (editable->on_disk && str_equal(store->state.base, compiled)))
        return true;
    return record(editable, (EditState){compiled, compiled, compiled, ""});
}

bool guard(const Layout *layout, const char *path, GuardOptions options, GuardResult *result)
{
    Editable editable;
    bool ok = editable_open(layout, path, options.is_leftover, &editable);
    if (ok && (options.has_pin || !is_untouched(&editable)))
        ok = editable_describe(&editable) && guard_open_file(&editable, false);
    else if (ok)
        ok = pass_untouched(&editable, options.is_leftover);
    ok = ok && store_mend(&editable.store);
    store_close(&editable.store);
    *result = (GuardResult){.usable = path};
    if (file_exists(substitute_path(path)))
        result->usable = substitute_path(path);
    if (editable.pin_text)
        result->pin = editable.pin_path;
    return ok;
}
