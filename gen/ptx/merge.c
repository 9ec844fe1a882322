#include "ptx/merge.h"

#include "base/json.h"
#include "ptx/carry.h"

// An option that only one side has was added or dropped since, and is no reason to let a stale pin pass.
static bool options_differ(const char *pinned, const char *current)
{
    const cJSON *then = cJSON_Parse(pinned);
    const cJSON *now = cJSON_Parse(current);
    for (const cJSON *option = cJSON_IsObject(then) ? then->child : NULL; option; option = option->next)
        if (json_get(now, option->string) &&
            !str_equal(json_string(now, option->string), option->valuestring))
            return true;
    return false;
}

// A function that is gone cannot be kept: nothing would call it.
static bool can_accept(const MergeInput *input, const Change *change, const PtxModule *compiled)
{
    return input->accept_stale &&
           (!change->item || !change->item->is_kernel || ptx_find(compiled, change->key));
}

static Changes sort_pin(const MergeInput *input, Changes touched, Merged *merged)
{
    Changes fitting = {0};
    const bool foreign = options_differ(input->pin->options, input->options);
    bool skip_all = false;
    merged->kept_pin = (Pin){ptx_toolkit(merged->compiled), input->pin->options, input->module_id, {0}};
    EACH (change, input->pin->changes) {
        Change kept = *change;
        if (change_fits(change, merged->compiled, input->module_id)) {
            PUSH(&fitting, kept);
        } else if (foreign) {
            // Kernels stand alone. Anything else may be something that the rest of the pin relies on.
            skip_all |= !change->item || !change->item->is_kernel;
            PUSH(&merged->skipped, kept);
        } else if (can_accept(input, change, merged->compiled)) {
            kept.base = base_fingerprint(merged->compiled, change->key, change->item, input->module_id);
            PUSH(&fitting, kept);
        } else if (!changes_find(touched, change->key)) {
            PUSH(&merged->stale_pins, kept);
        }
        PUSH(&merged->kept_pin.changes, kept);
    }
    bool changes_any = false;
    EACH (change, fitting)
        changes_any |= ptx_find(merged->compiled, change->key) != NULL;
    if (!skip_all && (changes_any || !merged->skipped.count))
        return fitting;
    merged->skipped = input->pin->changes;
    return (Changes){0};
}

static const PtxModule *parse_unless_known(const char *path, const char *text, const PtxModule *known)
{
    return known && str_equal(text, known->text.data) ? known : ptx_parse(path, text);
}

bool merge(const MergeInput *input, Merged *merged)
{
    *merged = (Merged){.base = ptx_parse(input->path, input->base)};
    if (!merged->base)
        return false;
    const PtxModule *written = parse_unless_known(input->path, input->written, merged->base);
    const PtxModule *text = written ? parse_unless_known(input->path, input->text, written) : NULL;
    merged->compiled = text ? parse_unless_known(input->path, input->compiled, merged->base) : NULL;
    if (!merged->compiled)
        return false;

    const Changes all = changes_between(merged->base, text, input->module_id);
    const Changes touched = written == merged->base ? all : changes_between(written, text, input->module_id);
    const Changes pinned = input->pin ? sort_pin(input, touched, merged) : (Changes){0};
    EACH (change, pinned) {
        const bool untouched = !changes_find(touched, change->key);
        if (untouched || !changes_find(all, change->key))
            PUSH(untouched ? &merged->pinned : &merged->reverted, *change);
    }
    EACH (change, all) {
        if (!changes_find(touched, change->key))
            continue;
        const bool fits =
            merged->compiled == merged->base || change_fits(change, merged->compiled, input->module_id);
        PUSH(fits || can_accept(input, change, merged->compiled) ? &merged->edited : &merged->stale_edits,
             *change);
    }
    merged->written = changes_apply(merged->compiled, pinned);
    merged->result = text;
    if (merged->stale_edits.count || merged->stale_pins.count ||
        (merged->compiled == merged->base && str_equal(merged->written, input->written)))
        return true;

    // In the pin's order, an edit takes the place of the pinned change that it beats.
    Changes combined = {0};
    EACH (change, merged->edited)
        if (!ptx_find(merged->compiled, change->key) && !changes_find(pinned, change->key))
            PUSH(&combined, *change);
    EACH (change, pinned) {
        const Change *edit = changes_find(merged->edited, change->key);
        if (!changes_find(merged->reverted, change->key))
            PUSH(&combined, edit ? *edit : *change);
    }
    EACH (change, merged->edited)
        if (!changes_find(combined, change->key))
            PUSH(&combined, *change);
    merged->result = ptx_parse(input->path, changes_apply(merged->compiled, combined));
    const PtxModule *now_written =
        merged->result ? parse_unless_known(input->path, merged->written, merged->compiled) : NULL;
    if (!now_written)
        return false;
    // An edit that the pin or the compiler has caught up with is no edit any more.
    const Changes remaining = changes_between(now_written, merged->result, input->module_id);
    const Changes edited = merged->edited;
    merged->edited = (Changes){0};
    EACH (change, edited)
        if (changes_find(remaining, change->key) || changes_find(pinned, change->key))
            PUSH(changes_find(remaining, change->key) ? &merged->edited : &merged->pinned, *change);
    return true;
}
