#include "edits/guard/guard.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/changes/check.h"
#include "edits/changes/compose.h"
#include "edits/guard/hints.h"
#include "edits/guard/in_use.h"
#include "edits/guard/stale.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/token.h"
#include "model/unit/manifest.h"

#include <unistd.h>

static const char *substitute_path(const char *path)
{
    return path_with_extension(path, ".used");
}

const char *guard_draft_path(const char *path)
{
    return path_with_extension(path, ".draft");
}

const char *guard_usable_path(const char *path)
{
    if (file_exists(guard_draft_path(path)))
        return guard_draft_path(path);
    return file_exists(substitute_path(path)) ? substitute_path(path) : path;
}

// A pin is for all targets, so it is enough that one of them can take it.
static bool has_unfrozen_compile(const Editable *editable)
{
    const Units units = manifest_read(editable->store.layout, editable->unit.source);
    EACH (unit, units)
        if (!unit->frozen && str_equal(unit->source, editable->unit.source))
            return true;
    return false;
}

static bool refuse_frozen(const Editable *editable, const Merged *merged)
{
    Changes changes = changes_joined(merged->edited, merged->stale_edits);
    if (changes.count)
        return fail("the hand edit of %s in %s cannot take effect: %s",
                    list_join(changes_titles(changes), ", "), editable->store.path, editable->unit.frozen) ||
               hint("build it another way, or drop the edit (a copy is kept): %s",
                    editable_command(editable, "reset"));
    changes_extend(&changes, merged->pinned);
    changes_extend(&changes, merged->stale_pins);
    EACH (change, merged->pins.skipped)
        if (change->pin->flags.count)
            changes_add(&changes, change);
    EACH (change, changes) {
        const Pin *pin = change->pin;
        if (pin_is_for_all_targets(pin) && has_unfrozen_compile(editable))
            continue;
        return fail("the pin of %s in %s cannot take effect: %s", change->title, pin->path,
                    editable->unit.frozen) ||
               hint("build it another way, or leave all pins out with -D pins=false") ||
               hint("drop it (a copy is kept): %s", drop_command(editable, merged, change));
    }
    return true;
}

static void warn_of_limits(const Editable *editable, const Merged *merged)
{
    const StrList limits = warnings_of_changes(merged, editable->unit.relocatable || !editable->unit.object);
    EACH (limit, limits)
        warn("%s: %s", editable_label(editable), *limit);
}

static void note_absorbed(const Editable *editable, const Merged *merged)
{
    EACH (change, merged->edited)
        if (merged->compiled != merged->base && mark_values(change->comment, MARK_ABSORBED).count)
            note("%s: the compiler now makes the same code as the hand edit of %s; if the source stays so, "
                 "drop the edit: %s",
                 editable_label(editable), change->title, change_command(editable, merged, change, "reset"));
}

static bool check_outdated(const Editable *editable, const Merged *merged)
{
    Changes outdated = {0};
    EACH (change, merged->stale_edits)
        if (change_is_outdated(change))
            changes_add(&outdated, change);
    if (!outdated.count)
        return true;
    const char *others = outdated.count > 1 ? str_format(" and %zu more", outdated.count - 1) : "";
    return fail("%s seems to have been saved from an editor that had not reloaded it: it has %s%s as before "
                "the source or a pin changed",
                editable->store.path, outdated.items[0].title, others) ||
           hint("carry only your own changes over, and then reload:  %s",
                editable_command(editable, "merge")) ||
           hint("keep the old code too, as a hand edit:              %s", editable_command(editable, "keep"));
}

// Tools read `text`, as the compiler would have written it.
static bool update_substitute(const char *path, const char *text, const char *on_disk)
{
    text = without_marks(text, MARK_LAMBDA_SOURCE);
    if (!str_equal(text, on_disk))
        return file_update(substitute_path(path), bytes_of(text));
    return file_remove(substitute_path(path));
}

// nvlink keeps the first copy of a weak function, edited or not, and ptxas takes only ASCII.
static bool write_substitute(const Editable *editable, const Merged *merged, const char *on_disk)
{
    const Changes changes = changes_joined(merged->edited, merged->pinned);
    const char *text =
        editable->unit.relocatable ? with_strong_edits(merged->result, changes) : merged->result->text.data;
    return update_substitute(editable->store.path, with_ascii_comments(text), on_disk);
}

static bool file_can_stay(const Editable *editable, const char *text)
{
    return editable->on_disk && !editable->is_rewritten && str_equal(text, editable->text);
}

static bool record(Editable *editable, EditState state)
{
    if (file_can_stay(editable, state.text))
        return store_remember(&editable->store, state);
    return store_commit(&editable->store, state, editable->on_disk);
}

// Whatever happens next, the edit is safe.
static bool keep_new_edit(Editable *editable)
{
    EditState seen = editable->state;
    if (!editable->text || str_equal(editable->text, seen.text))
        return true;
    seen.text = editable->text;
    seen.checked = "";
    const char *saved = str_or(editable->on_disk, seen.text);
    if (!str_equal(saved, seen.written) && !store_save_copy(&editable->store, saved))
        return false;
    // The next save is judged by the last that could be read.
    return !seen.base || !ptx_parse(editable->store.path, seen.text) ||
           store_remember(&editable->store, seen);
}

static bool check_result(const Editable *editable, const Merged *merged)
{
    if (editable->unit.frozen)
        return refuse_frozen(editable, merged);
    if (merged->conflicts.count)
        return refuse_conflict(editable, merged);
    if (!check_outdated(editable, merged))
        return false;
    if (merged->stale_edits.count || merged->stale_pins.count)
        return refuse_stale(editable, merged);
    return !editable->unit.object || check_against_stub(merged->compiled, merged->result) ||
           hint("to drop the edit (a copy is kept): %s", editable_command(editable, "reset"));
}

// Stands for all that a pass of the guard has read and left behind, but for the compiler's PTX.
static const char *pass_fingerprint(const Editable *editable, const char *on_disk)
{
    const EditStore *store = &editable->store;
    return hash_list(LIST(unit_json(&editable->unit), hash_list(editable->pin_paths),
                          hash_list(editable->pin_texts), on_disk, hash_file(substitute_path(store->path)),
                          hash_file(in_use_path(store->layout, store->path))));
}

static bool pass(Editable *editable)
{
    Merged merged;
    if (!keep_new_edit(editable) || !editable_merge(editable, &merged) || !check_result(editable, &merged))
        return false;
    if (editable->unit.frozen && editable->pin_paths.count) {
        note("%s (target %s) takes no pins: %s", editable_label(editable), editable->unit.target,
             editable->unit.frozen);
        return true;
    }
    if (!editable->compiled)
        return true;
    if (!editable->on_disk && merged.edited.count)
        note("%s was missing, and is back with its hand edit; to drop that: %s", editable->store.path,
             editable_command(editable, "reset"));
    warn_of_limits(editable, &merged);
    note_absorbed(editable, &merged);
    const char *text = merged.result->text.data;
    const char *on_disk = file_can_stay(editable, text) ? editable->on_disk : text;
    const bool is_plain = !editable->pin_paths.count && str_equal(on_disk, editable->compiled);
    if (!write_substitute(editable, &merged, on_disk) || !in_use_record(editable, &merged))
        return false;
    // The record comes last: it says that all before it has been done.
    const char *checked = is_plain ? "" : pass_fingerprint(editable, on_disk);
    return record(editable, (EditState){editable->compiled, merged.written, text, checked});
}

bool guard_open_file(Editable *editable)
{
    const EditState *old = &editable->state;
    const bool has_passed = str_equal(old->base, editable->compiled) &&
                            str_equal(old->checked, pass_fingerprint(editable, editable->on_disk));
    return has_passed || pass(editable);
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
    if (!update_substitute(store->path, compiled, compiled) || !in_use_forget(store->layout, store->path))
        return false;
    if (is_leftover || (editable->on_disk && str_equal(store->state.base, compiled)))
        return true;
    return record(editable, (EditState){compiled, compiled, compiled, ""});
}

static bool guard_once(const Layout *layout, const char *path, GuardOptions options, Editable *editable)
{
    bool ok = editable_open(layout, path, options.is_leftover, editable);
    if (ok && (options.has_pin || !is_untouched(editable)))
        ok = editable_describe(editable, NULL) && guard_open_file(editable);
    else if (ok)
        ok = pass_untouched(editable, options.is_leftover);
    ok = ok && store_mend(&editable->store);
    store_close(&editable->store);
    return ok;
}

bool guard(const Layout *layout, const char *path, GuardOptions options, GuardResult *result)
{
    enum { MOST_TRIES = 5, PAUSE_MICROSECONDS = 100000 };
    Editable editable;
    bool ok = guard_once(layout, path, options, &editable);
    for (size_t tries = 1; editable.store.was_overtaken && tries < MOST_TRIES; tries++) {
        usleep(PAUSE_MICROSECONDS);
        ok = guard_once(layout, path, options, &editable);
    }
    *result = (GuardResult){guard_usable_path(path), editable.pin_paths, in_use_digest(layout, path)};
    if (ok)
        in_use_announce_file(layout, path);
    return ok;
}
