#include "edits/editable.h"

#include "base/file.h"
#include "base/shell.h"
#include "ptx/token.h"
#include "toolchain/names.h"

#include <errno.h>
#include <string.h>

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
    // An empty file is a save that failed, and no edit.
    if (file.data && !file.size) {
        if (!file_remove(path))
            return false;
        file.data = NULL;
    }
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
    if (state->base || !editable->compiled)
        return true;
    // The state is gone, but the base may still be known.
    if (str_equal(editable->text, editable->compiled) || store_was_base(&editable->store, editable->compiled))
        *state = (EditState){editable->compiled, editable->compiled, editable->compiled, ""};
    else if (store_was_base(&editable->store, editable->text))
        *state = (EditState){editable->text, editable->text, editable->text, ""};
    return true;
}

bool editable_describe(Editable *editable)
{
    const Units units = manifest_read(editable->store.layout, editable->store.path);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            if (!str_equal(ptx->path, editable->store.path))
                continue;
            editable->unit = *unit;
            editable->arch = ptx->arch;
            editable->pin_path = unit_pin_path(unit, ptx->arch);
            if (!unit->use_pins || !file_exists(editable->pin_path))
                return true;
            editable->pin_text = file_text(editable->pin_path);
            return editable->pin_text || fail_system("cannot read %s", editable->pin_path);
        }
    }
    return fail("the build folder has no record of %s", editable->store.path) || hint("run `cuninja gen`");
}

bool editable_merge(Editable *editable, bool accept_stale, Merged *merged)
{
    const EditState *state = &editable->state;
    if (!state->base && editable->text && !accept_stale)
        return fail("%s differs from the compiler's PTX, and the record of what it started from is gone",
                    editable->store.path) ||
               hint("to use it as it is: %s", editable_command(editable, "keep")) ||
               hint("to drop it (a copy is kept): %s", editable_command(editable, "reset"));
    if (editable->pin_text &&
        !pin_parse(editable->pin_path, editable->pin_text, editable->unit.module_id, &editable->pin))
        return false;
    // A pin for PTX that has never been made is judged against no code at all.
    const char *compiled = str_or(editable->compiled, "");
    const MergeInput input = {editable->store.path,
                              str_or(state->base, compiled),
                              str_or(state->written, compiled),
                              str_or(editable->text, compiled),
                              compiled,
                              editable->pin_text ? &editable->pin : NULL,
                              editable->unit.module_id,
                              editable->unit.options,
                              accept_stale};
    return merge(&input, merged);
}

const char *editable_command(const Editable *editable, const char *verb)
{
    const Layout *layout = editable->store.layout;
    StrList words = LIST("cuninja", "ptx", verb, editable->unit.source, "--target", editable->unit.target,
                         "--arch", arch_number(editable->arch));
    list_add_each(&words, "--variant", LIST(editable->unit.variant));
    if (!str_among(layout->build_from_root, "build " STATE_FOLDER))
        ADD(&words, "-B", layout->build_from_root);
    return shell_join(words);
}

const char *editable_label(const Editable *editable)
{
    return str_format("%s %s", unit_label(&editable->unit), editable->arch);
}

const char *editable_stale_cause(const Editable *editable, const Merged *merged, bool of_pin)
{
    const char *then = of_pin ? editable->pin.toolkit : ptx_toolkit(merged->base);
    const char *now = ptx_toolkit(merged->compiled);
    if (!str_equal(then, now))
        return str_format("it was made with the toolkit CUDA %s, and CUDA %s compiles it differently", then,
                          now);
    const Changes stale = of_pin ? merged->stale_pins : merged->stale_edits;
    EACH (change, stale)
        if (change->item && change->item->is_kernel && !ptx_find(merged->compiled, change->key))
            return "the compiler no longer makes a kernel of that name and signature";
    return "the compiler's PTX for it, or for data that it names, has changed";
}
