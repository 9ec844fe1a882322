#include "edits/guard/editable.h"

#include "base/file.h"
#include "edits/changes/change.h"
#include "edits/guard/hints.h"
#include "edits/guard/versions.h"
#include "formats/ptx/declaration.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

#include <errno.h>
#include <string.h>

// Another module id, as after a move of the project, renames static functions and changes none.
static void follow_module_id(Editable *editable)
{
    EditState *state = &editable->state;
    const char *id = module_id_in(editable->compiled);
    if (!id || str_equal(id, module_id_in(state->base)))
        return;
    *state = (EditState){with_module_id(state->base, id), with_module_id(state->written, id),
                         with_module_id(state->text, id), ""};
    editable->text = with_module_id(editable->text, id);
    editable->is_rewritten = true;
}

static const PtxModule *parse_unless_same(const char *text, const PtxModule *known)
{
    if (!known)
        return NULL;
    return str_equal(text, known->text.data) ? known : ptx_parse(known->path, text);
}

// Brings the text into the form in which edits are tracked. A syntax error is left for editable_merge.
static bool read_edits(Editable *editable)
{
    const EditState *state = &editable->state;
    if (!state->base)
        return true;
    const bool has_no_new_save = str_equal(editable->text, state->text);
    if (has_no_new_save &&
        (str_equal(editable->text, state->written) || str_equal(editable->compiled, state->base)))
        return true;
    Versions versions = {&editable->store, .base = ptx_parse(editable->store.path, state->base)};
    versions.written = parse_unless_same(state->written, versions.base);
    versions.compiled = parse_unless_same(editable->compiled, versions.base);
    versions.text = parse_unless_same(editable->text, versions.written);
    if (!versions.text || !versions.compiled)
        return true;
    editable->text = with_split_declarations(versions.text, versions.written);
    versions.text = parse_unless_same(editable->text, versions.text);
    versions.seen = parse_unless_same(state->text, versions.text);
    if (!versions.text)
        return true;
    if (!versions.seen)
        versions.seen = versions.written;
    versions.edits = changes_between(versions.written, versions.text);
    if (!mark_old_copy(&versions) || !mark_absorbed_edits(&versions))
        return false;
    if (versions.is_marked)
        editable->text = changes_apply(versions.written, versions.edits);
    editable->is_rewritten |= versions.is_marked;
    return true;
}

// The state is gone, but the base may still be known.
static void infer_state(Editable *editable)
{
    const EditStore *store = &editable->store;
    if (str_equal(editable->text, editable->compiled) || store_was_base(store, editable->compiled))
        editable->state = (EditState){editable->compiled, editable->compiled, editable->compiled, ""};
    else if (store_was_base(store, editable->text))
        editable->state = (EditState){editable->text, editable->text, editable->text, ""};
}

bool editable_open(const Layout *layout, const char *path, bool is_leftover, Editable *editable)
{
    *editable = (Editable){0};
    if (!store_open(layout, path, &editable->store))
        return false;
    Bytes file = {0};
    if (!file_read(path, &file) && errno != ENOENT)
        return fail_system("cannot read %s", path);
    if (file.data && strlen(file.data) < file.size)
        return fail("the file holds a NUL byte, as UTF-16 text does") ||
               hint("save it as plain UTF-8, or delete it") || fail_place((Place){path, {file.data, 0}, 0});
    // An empty file is a save that has failed or is under way, and no edit.
    if (!file.size)
        file.data = NULL;
    EditState *state = &editable->state;
    *state = editable->store.state;
    editable->on_disk = file.data;
    editable->compiled = state->base;
    if (!is_leftover)
        editable->compiled = str_or(file_text(compiled_ptx_path(path)), state->base);
    if (file.data)
        editable->text = text_from_any_editor(file.data);
    else
        editable->text = str_or(state->text, editable->compiled);
    if (state->base && editable->compiled)
        follow_module_id(editable);
    else if (editable->compiled)
        infer_state(editable);
    return read_edits(editable);
}

bool editable_describe(Editable *editable, const Unit *unit)
{
    const EditStore *store = &editable->store;
    const Units units = unit ? (Units){0} : manifest_read(store->layout, store->path);
    EACH (each, units)
        if (!unit && unit_arch_of(each, store->path))
            unit = each;
    if (!unit)
        return fail("the build folder has no record of %s", store->path) || hint("run `cuninja gen`");
    editable->unit = *unit;
    // The compiler's PTX may be from before the id changed, and pins must be read to fit that.
    editable->unit.module_id = str_or(module_id_in(str_or(editable->compiled, "")), unit->module_id);
    editable->arch = unit_arch_of(unit, store->path);
    if (unit->use_pins)
        editable->pin_paths = unit_pins(&(PinSearch){.layout = store->layout}, unit, editable->arch);
    EACH (path, editable->pin_paths) {
        Bytes text;
        if (!file_load(*path, &text))
            return false;
        ADD(&editable->pin_texts, text.data);
    }
    return true;
}

bool editable_reopen(Editable *editable)
{
    const Editable old = *editable;
    store_close(&old.store);
    return editable_open(old.store.layout, old.store.path, false, editable) &&
           editable_describe(editable, &old.unit);
}

bool editable_is_edited(const Editable *editable)
{
    const char *written = str_or(editable->state.written, editable->compiled);
    return editable->text && (!written || !tokens_equal(bytes_of(editable->text), bytes_of(written)));
}

bool editable_path_is_edited(const Layout *layout, const char *path)
{
    if (store_is_pristine(layout, path))
        return false;
    Editable editable;
    const bool is_readable = editable_open(layout, path, false, &editable);
    store_close(&editable.store);
    return !is_readable || editable_is_edited(&editable);
}

static Map marked_bases(const Editable *editable, const char *text)
{
    Map bases = {0};
    const StrList names = list_unique(mark_values(text, MARK_STALE));
    EACH (name, names) {
        const char *base = store_saved_text(&editable->store, *name);
        if (base)
            map_put(&bases, *name,
                    ptx_parse(editable->store.path, with_module_id(base, editable->unit.module_id)));
    }
    return bases;
}

// Outdated code is stale whatever it was made on. It is measured against the compiler's present code.
static void set_outdated_aside(Merged *merged)
{
    Changes all = merged->edited;
    changes_extend(&all, merged->stale_edits);
    const size_t fitting = merged->edited.count;
    merged->edited = merged->stale_edits = (Changes){0};
    for (size_t i = 0; i < all.count; i++) {
        Change change = all.items[i];
        const bool is_outdated = change_is_outdated(&change);
        if (is_outdated)
            change.old = merged->compiled;
        changes_add(is_outdated || i >= fitting ? &merged->stale_edits : &merged->edited, &change);
    }
}

bool change_is_outdated(const Change *change)
{
    return mark_values(change->comment, MARK_OUTDATED).count;
}

bool editable_merge(const Editable *editable, Merged *merged)
{
    const EditState *state = &editable->state;
    const Unit *unit = &editable->unit;
    if (!state->base && editable->text)
        return fail("%s differs from the compiler's PTX, and the record of what it started from is gone",
                    editable->store.path) ||
               hint("to use it as it is: %s", editable_command(editable, "keep")) ||
               hint("to drop it (a copy is kept): %s", editable_command(editable, "reset"));
    // A pin for PTX that has never been made is judged against no code at all.
    const char *compiled = str_or(editable->compiled, "");
    MergeInput input = {editable->store.path,
                        str_or(state->base, compiled),
                        str_or(state->written, compiled),
                        str_or(editable->text, compiled),
                        compiled,
                        .context = pin_context(editable)};
    for (size_t i = 0; i < editable->pin_paths.count; i++) {
        const Pin *pin =
            pin_parse(editable->pin_paths.items[i], editable->pin_texts.items[i], unit->module_id);
        if (!pin)
            return false;
        if (pin_is_for(pin, unit))
            PUSH(&input.pins, pin);
    }
    input.old_bases = marked_bases(editable, input.text);
    if (!merge(&input, merged))
        return false;
    set_outdated_aside(merged);
    return true;
}

bool editable_load(const Layout *layout, const char *path, const Unit *unit, Editable *editable,
                   Merged *merged)
{
    const bool ok = editable_open(layout, path, false, editable) && editable_describe(editable, unit) &&
                    editable_merge(editable, merged);
    store_close(&editable->store);
    return ok;
}
