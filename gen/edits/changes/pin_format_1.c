#include "edits/changes/pin_format_1.h"

#include "base/arena.h"
#include "base/json.h"
#include "edits/changes/change.h"
#include "edits/changes/fit.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <string.h>

bool fingerprint_matches(const Change *change, const PtxModule *base)
{
    const char *module_id = str_or(change->pin->written_id, change->pin->module_id);
    return base &&
           str_equal(change->fingerprint, base_fingerprint(base, change->key, change->item, module_id));
}

// An option that only one side has was added or dropped since, and is no reason to let a stale pin pass.
static bool options_differ(const char *pinned, const char *current)
{
    const cJSON *then = cJSON_Parse(pinned);
    const cJSON *now = cJSON_Parse(current);
    if (!cJSON_IsObject(then))
        return false;
    for (const cJSON *option = then->child; option; option = option->next)
        if (json_get(now, option->string) &&
            !str_equal(json_string(now, option->string), option->valuestring))
            return true;
    return false;
}

static const Pin *as_part_of(const Pin *file, Pin part, const char *flags)
{
    Pin *pin = NEW(Pin);
    *pin = *file;
    pin->key = part.key;
    pin->changes = part.changes;
    pin->dependencies = part.dependencies;
    pin->flags = LIST(flags);
    EACH (change, pin->changes)
        change->pin = pin;
    return pin;
}

// In the compiler's PTX, the changes can be told what they name.
static Changes placed_in(const PtxModule *compiled, Changes unplaced)
{
    Changes changes = {0};
    changes_extend(&changes, unplaced);
    const PtxModule *applied = ptx_parse(compiled->path, changes_apply(compiled, changes));
    EACH (change, changes) {
        const PtxItem *item = applied && change->item ? ptx_find(applied, change->key) : NULL;
        if (item) {
            change->module = applied;
            change->item = item;
        }
    }
    return changes;
}

Changes format_1_with_helpers(const Pin *file, Changes chosen, const PtxModule *compiled)
{
    return with_own_helpers(compiled, placed_in(compiled, file->changes), chosen);
}

ConvertedPins pins_from_format_1(const Pin *file, const PtxModule *compiled, const char *flags,
                                 const char *options)
{
    Changes fitting = {0};
    Changes unfit = {0};
    bool alters_any = false;
    bool only_kernels_unfit = true;
    EACH (change, file->changes) {
        if (fingerprint_matches(change, compiled) || change_fits(change, compiled)) {
            changes_add(&fitting, change);
            alters_any = alters_any || ptx_find(compiled, change->key);
        } else {
            changes_add(&unfit, change);
            only_kernels_unfit = only_kernels_unfit && change_is_kernel(change);
        }
    }
    const bool is_foreign = unfit.count && options_differ(file->options, options);
    // Kernels stand alone. Anything else may be something that the rest of the file relies on.
    if (is_foreign && !(alters_any && only_kernels_unfit)) {
        unfit = file->changes;
        fitting = (Changes){0};
    }
    ConvertedPins converted = {0};
    const NewPins groups = pins_of_changes(compiled, placed_in(compiled, fitting));
    EACH (group, groups)
        PUSH(&converted.fitting, as_part_of(file, *group, flags));
    EACH (change, unfit) {
        Pin alone = {.key = change->key};
        changes_add(&alone.changes, change);
        PUSH(&converted.unfit, as_part_of(file, alone, is_foreign ? NULL : flags));
    }
    return converted;
}

// A change's lines start at its "about" line, if it has one.
const char *format_1_without(const char *text, const char *module_id, Changes changes)
{
    Buffer kept = {0};
    const char *about = "";
    bool is_cut = false;
    bool has_change = false;
    for (Bytes rest = bytes_of(text_from_any_editor(text)); rest.size;) {
        const Bytes bytes = line_next(&rest);
        const char *line = str_copy(bytes.data, bytes.size);
        const char *value = str_or(str_after(line, PIN_MARK "change "), str_after(line, PIN_MARK "remove "));
        if (str_starts(line, PIN_MARK "about ")) {
            about = line;
            continue;
        }
        if (value) {
            is_cut = changes_find(changes, with_module_id(str_trim(value + strcspn(value, " ")), module_id));
            has_change = has_change || !is_cut;
        } else if (str_starts(line, PIN_MARK)) {
            is_cut = false;
        }
        if (!is_cut)
            buffer_format(&kept, "%s%s", about, line);
        about = "";
    }
    return has_change ? buffer_text(&kept) : NULL;
}
