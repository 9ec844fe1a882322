#include "edits/pins/pinning.h"

#include "base/arena.h"
#include "base/file.h"
#include "edits/changes/change.h"
#include "edits/guard/assemble.h"
#include "edits/guard/compile_log.h"
#include "edits/guard/hints.h"
#include "edits/pins/kernel_pins.h"
#include "edits/pins/pin_summary.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"
#include "model/toolchain/names.h"

#include <string.h>

static bool write_pins(const Editable *editable, const Merged *merged, NewPins *pins, Map *written,
                       PinEvents *events)
{
    const EditStore *store = &editable->store;
    const StrList inputs =
        compile_log_inputs(store->layout, compiled_ptx_path(store->path), merged->compiled->text.data);
    Changes changes = {0};
    EACH (pin, *pins) {
        pin->input = inputs.count ? LAST(inputs) : NULL;
        EACH (change, pin->changes)
            if (!changes_find(changes, change->key))
                changes_add(&changes, change);
    }
    if ((changes.count && !check_assembles(editable, merged, changes)) || !pins_write(editable, pins))
        return false;
    EACH (pin, *pins) {
        map_add(written, pin->path);
        PUSH(events, {changes_find(pin->changes, pin->key)->title, pin->path, NULL});
    }
    return true;
}

static bool unpin_unless_written(const Editable *editable, const Merged *merged, Changes changes,
                                 const Map *written, PinEvents *events)
{
    Map by_path = {0};
    StrList paths = {0};
    EACH (change, changes) {
        const char *path = change->pin->path;
        if (!map_get(&by_path, path)) {
            map_put(&by_path, path, NEW(Changes));
            ADD(&paths, path);
        }
        changes_add(map_get(&by_path, path), change);
    }
    EACH (path, paths) {
        const Changes *subjects = map_get(&by_path, *path);
        if (!map_get(written, *path) && file_exists(*path) &&
            !pin_remove(editable->store.layout, *path, *subjects, merged->compiled, events))
            return false;
    }
    return true;
}

static void restrict_to(Pin *pin, const Unit *unit)
{
    pin->target = unit_pin_target(unit);
    pin->variant = unit->variant;
}

// The first reason and the first tolerance stay. pin_store drops a gain of other code.
static void inherit_notes(Pin *pin, const Pin *old)
{
    PinNotes *notes = &pin->notes;
    if (!notes->why.count)
        notes->why = old->notes.why;
    if (notes->tolerance.rtol == 0 && notes->tolerance.atol == 0)
        notes->tolerance = old->notes.tolerance;
    if (!pin_has_gain(pin))
        notes->gain = old->notes.gain;
    const StrList known = list_copy(pin->comments);
    EACH (comment, old->comments)
        if (!list_has(known, *comment))
            ADD(&pin->comments, *comment);
}

// A pin that takes another's place is for the same compiles.
static void inherit(Pin *pin, const Pin *old, const Unit *unit, bool shares_source)
{
    if (old->target || (old->shares_file && shares_source))
        restrict_to(pin, unit);
    EACH (flags, old->flags)
        list_add_unique(&pin->flags, *flags);
    list_sort(&pin->flags);
    inherit_notes(pin, old);
}

// As the changes stand in the compiler's PTX, where they can be told what they name.
static bool pins_for(const Editable *editable, const Merged *merged, Changes changes, NewPins *pins)
{
    const PtxModule *applied = ptx_parse(editable->store.path, changes_apply(merged->compiled, changes));
    if (!applied)
        return false;
    *pins = pins_of_changes(merged->compiled, changes_between(merged->compiled, applied));
    EACH (pin, *pins)
        pin->flags = LIST(editable->unit.flags);
    return true;
}

static bool rewrite(const Editable *editable, const Merged *merged, Changes changes, Changes replaced,
                    bool shares_source, PinEvents *events)
{
    NewPins pins;
    if (!pins_for(editable, merged, changes, &pins))
        return false;
    EACH (pin, pins) {
        const Change *old = changes_find(replaced, pin->key);
        if (old)
            inherit(pin, old->pin, &editable->unit, shares_source);
    }
    Map written = {0};
    return write_pins(editable, merged, &pins, &written, events) &&
           unpin_unless_written(editable, merged, replaced, &written, events);
}

static Changes in_shared_file(const Merged *merged, Changes except)
{
    Changes changes = {0};
    EACH (change, merged->pins.in_force)
        if (change->pin->shares_file && !changes_find(except, change->key))
            changes_add(&changes, change);
    return changes;
}

bool pins_upgrade(const Editable *editable, const Merged *merged, bool shares_source, PinEvents *events)
{
    const Changes changes = in_shared_file(merged, (Changes){0});
    return !changes.count || rewrite(editable, merged, changes, changes, shares_source, events);
}

bool pins_keep(const Editable *editable, const Merged *merged, Changes chosen, bool shares_source,
               PinEvents *events)
{
    Changes changes = {0};
    Changes replaced = {0};
    bool shares_file = false;
    EACH (subject, chosen) {
        const Pin *pin = subject->pin;
        shares_file = shares_file || pin->shares_file;
        changes_add(&replaced, subject);
        EACH (member, pin->changes) {
            Change kept = *member;
            if (str_equal(member->key, subject->key))
                kept.comment = with_mark(kept.comment, MARK_KEPT, "");
            if (!changes_find(changes, kept.key))
                changes_add(&changes, &kept);
        }
    }
    if (!shares_file)
        return rewrite(editable, merged, changes, replaced, shares_source, events);
    // What the user added must come before the kernels that name it.
    Changes all = in_shared_file(merged, changes);
    changes_extend(&replaced, all);
    changes_extend(&all, changes);
    return rewrite(editable, merged, all, replaced, shares_source, events);
}

// The pins that the marks of a merge name. `pins` are those read so far, by path.
static void add_replaced(const Editable *editable, const Change *change, Map *pins, Changes *replaced)
{
    const StrList values = mark_values(change->comment, MARK_REPLACES);
    EACH (value, values) {
        const char *in = strstr(*value, " in ");
        const char *path = in ? in + strlen(" in ") : "";
        if (!map_get(pins, path))
            map_put(pins, path, pin_read(path, editable->unit.module_id));
        const Pin *pin = map_get(pins, path);
        const Changes subjects = pin ? pin_subjects(pin) : (Changes){0};
        EACH (subject, subjects)
            if (str_starts(*value, key_symbol(subject->key)) && str_equal(replaced_pin_name(subject), *value))
                changes_add(replaced, subject);
    }
}

// From the pins that the edit was merged from, as those of a renamed kernel or a moved source.
static void inherit_from_origins(const Editable *editable, const Change *edit, Map *pins, Pin *pin)
{
    Changes origins = {0};
    if (edit)
        add_replaced(editable, edit, pins, &origins);
    EACH (origin, origins) {
        if (origin->pin->target && pin_is_for(origin->pin, &editable->unit))
            restrict_to(pin, &editable->unit);
        inherit_notes(pin, origin->pin);
    }
}

static bool is_touched(const Pin *pin, Changes chosen)
{
    EACH (change, pin->changes)
        if (changes_find(chosen, change->key))
            return true;
    return false;
}

// A kernel may rely on the edit of a variable, as a vector load does on a raised alignment.
static Changes with_edited_variables(const PtxModule *result, const Merged *merged, Changes chosen)
{
    Map seen = {0};
    PtxItems reached = {0};
    EACH (change, chosen)
        items_reach(result, ptx_find(result, change->key), &seen, &reached);
    Changes all = {0};
    changes_extend(&all, chosen);
    EACH (item, reached) {
        const Change *edit = changes_find(merged->edited, (*item)->key);
        if (edit && (*item)->kind == ITEM_VARIABLE && !changes_find(all, edit->key))
            changes_add(&all, edit);
    }
    return all;
}

// A helper that several pins hold must be the same in all.
static Changes with_edited_helpers(NewPins pins, const Merged *merged, Changes chosen)
{
    Changes all = {0};
    changes_extend(&all, chosen);
    EACH (pin, pins) {
        if (!is_touched(pin, chosen))
            continue;
        EACH (change, pin->changes)
            if (changes_find(merged->edited, change->key))
                changes_add(&all, change);
    }
    return all;
}

bool edits_agree(const Editable *editable, const Merged *merged, Changes edits, Map *seen)
{
    const Unit *unit = &editable->unit;
    EACH (change, edits) {
        const Change *pinned = changes_find(merged->pins.in_force, change->key);
        if (pinned && !pin_is_for_all_targets(pinned->pin))
            continue;
        const char *base = item_digest(merged->compiled, ptx_find(merged->compiled, change->key));
        const char *key = list_join(LIST(unit->source, editable->arch, change->title, base), "\n");
        const char *code = item_digest(change->module, change->item);
        const char *other = map_get(seen, key);
        map_put(seen, key, code);
        if (!other || str_equal(other, code))
            continue;
        StrList own = LIST("--target", unit->target);
        list_add_each(&own, "--variant", LIST(unit->variant));
        return fail("%s is compiled more than once, and %s has another edit in each", unit->source,
                    change->title) ||
               hint("pin each for its own target, as with: %s",
                    unit_command(editable->store.layout, "pin", unit, editable->arch, own));
    }
    return true;
}

// Of a function's stale pins, an edit replaces the one that it was merged from, or else the first.
static const Change *stale_pin_behind(const Merged *merged, const char *key)
{
    const Changes stale = merged->pins.stale;
    const Change *first = changes_find(stale, key);
    const Change *edit = changes_find(merged->edited, key);
    const StrList origins = edit ? mark_values(edit->comment, MARK_REPLACES) : (StrList){0};
    if (!first || !origins.count || list_has(origins, replaced_pin_name(first)))
        return first;
    EACH (change, stale)
        if (str_equal(change->key, key) && list_has(origins, replaced_pin_name(change)))
            return change;
    return first;
}

// A pin for all targets stays when one of them gets its own.
static void supersede(const Editable *editable, const Merged *merged, PinRequest request, const char *key,
                      Pin *pin, Changes *replaced)
{
    const Change *const olds[] = {changes_find(merged->pins.in_force, key), stale_pin_behind(merged, key)};
    for (size_t i = 0; i < COUNT(olds); i++) {
        if (!olds[i])
            continue;
        const Pin *old = olds[i]->pin;
        const bool is_others_too = request.restricts && request.shares_source && pin_is_for_all_targets(old);
        if (is_others_too || !str_equal(old->key, key))
            continue;
        changes_add(replaced, olds[i]);
        if (pin)
            inherit(pin, old, &editable->unit, request.shares_source);
    }
}

// The marks have done their work once the pins that they name are gone.
static const char *without_spent_marks(const char *text, Changes chosen)
{
    Map spent = {0};
    EACH (change, chosen) {
        const StrList values = mark_values(change->comment, MARK_REPLACES);
        EACH (value, values)
            map_add(&spent, mark_line(MARK_REPLACES, *value));
    }
    Buffer kept = {0};
    for (Bytes rest = bytes_of(text); rest.size;) {
        const Bytes line = line_next(&rest);
        if (!map_get_bytes(&spent, line))
            buffer_add_bytes(&kept, line.data, line.size);
    }
    return buffer_text(&kept);
}

static void take_remarks(PinNotes *notes, PinRemarks remarks)
{
    if (remarks.rtol)
        notes->tolerance.rtol = *remarks.rtol;
    if (remarks.atol)
        notes->tolerance.atol = *remarks.atol;
    if (!remarks.why)
        return;
    const StrList lines = list_split(remarks.why, "\r\n");
    notes->why = (StrList){0};
    EACH (line, lines)
        if (*str_trim(*line))
            ADD(&notes->why, str_trim(*line));
}

bool pins_annotate(const Editable *editable, const Merged *merged, PinRequest request, PinEvents *events)
{
    const Layout *layout = editable->store.layout;
    const Changes pinned = changes_chosen(request.filter, merged->pinned);
    EACH (change, pinned) {
        const Pin *old = change->pin;
        if (!str_equal(change->key, old->key) || old->shares_file)
            continue;
        Pin pin = *old;
        take_remarks(&pin.notes, request.remarks);
        pin.notes.gain = pin_latest_gain(layout, old);
        if (str_equal(pin_text(&pin), pin_text(old)) && !pin_notes_are_outdated(old))
            continue;
        if (!pin_store(layout, &pin))
            return false;
        PUSH(events, {change->title, pin.path, NULL});
    }
    return true;
}

bool pin_edits(Editable *editable, const Merged *merged, Changes chosen, PinRequest request,
               PinEvents *events)
{
    const char *bare = without_marks(merged->result->text.data, MARK_REPLACES);
    const PtxModule *result = ptx_parse(editable->store.path, bare);
    if (!result)
        return false;
    NewPins all = pins_of_changes(merged->compiled, changes_between(merged->compiled, result));
    chosen = with_edited_helpers(all, merged, with_edited_variables(result, merged, chosen));
    NewPins pins = {0};
    Changes replaced = {0};
    Map pinned = {0};
    Map marked_pins = {0};
    EACH (pin, all) {
        if (!is_touched(pin, chosen))
            continue;
        pin->flags = LIST(editable->unit.flags);
        if (request.restricts)
            restrict_to(pin, &editable->unit);
        inherit_from_origins(editable, changes_find(chosen, pin->key), &marked_pins, pin);
        supersede(editable, merged, request, pin->key, pin, &replaced);
        take_remarks(&pin->notes, request.remarks);
        map_add(&pinned, pin->key);
        PUSH(&pins, *pin);
    }
    EACH (change, chosen) {
        if (!map_get(&pinned, change->key))
            supersede(editable, merged, request, change->key, NULL, &replaced);
        add_replaced(editable, change, &marked_pins, &replaced);
    }
    Map written = {0};
    if (!write_pins(editable, merged, &pins, &written, events) ||
        !unpin_unless_written(editable, merged, replaced, &written, events))
        return false;
    EditState state = editable->state;
    state.text = without_spent_marks(editable->text, chosen);
    state.checked = "";
    return str_equal(state.text, editable->text) || store_commit(&editable->store, state, editable->on_disk);
}
