#include "ptx/merge.h"

#include "base/json.h"
#include "ptx/carry.h"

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
            const bool stands_alone = change->item && change->item->is_kernel;
            if (!stands_alone)
                skip_all = true;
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
    if (str_equal(text, known->text.data))
        return known;
    return ptx_parse(path, text);
}

// In the pin's order, an edit takes the place of the pinned change that it beats.
static Changes combine(const Merged *merged, Changes pinned)
{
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
    return combined;
}

// An edit that the pin or the compiler has caught up with is no edit any more.
static void drop_caught_up(Merged *merged, Changes remaining, Changes pinned)
{
    const Changes edited = merged->edited;
    merged->edited = (Changes){0};
    EACH (change, edited) {
        if (changes_find(remaining, change->key))
            PUSH(&merged->edited, *change);
        else if (changes_find(pinned, change->key))
            PUSH(&merged->pinned, *change);
    }
}

bool merge(const MergeInput *input, Merged *merged)
{
    *merged = (Merged){.base = ptx_parse(input->path, input->base)};
    if (!merged->base)
        return false;
    const PtxModule *written = parse_unless_known(input->path, input->written, merged->base);
    if (!written)
        return false;
    const PtxModule *text = parse_unless_known(input->path, input->text, written);
    if (!text)
        return false;
    merged->compiled = parse_unless_known(input->path, input->compiled, merged->base);
    if (!merged->compiled)
        return false;

    const Changes all = changes_between(merged->base, text, input->module_id);
    Changes touched = all;
    if (written != merged->base)
        touched = changes_between(written, text, input->module_id);
    Changes pinned = {0};
    if (input->pin)
        pinned = sort_pin(input, touched, merged);
    EACH (change, pinned) {
        if (!changes_find(touched, change->key))
            PUSH(&merged->pinned, *change);
        else if (!changes_find(all, change->key))
            PUSH(&merged->reverted, *change);
    }
    EACH (change, all) {
        if (!changes_find(touched, change->key))
            continue;
        const bool fits =
            merged->compiled == merged->base || change_fits(change, merged->compiled, input->module_id);
        if (fits || can_accept(input, change, merged->compiled))
            PUSH(&merged->edited, *change);
        else
            PUSH(&merged->stale_edits, *change);
    }
    merged->written = changes_apply(merged->compiled, pinned);
    merged->result = text;
    if (merged->stale_edits.count || merged->stale_pins.count ||
        (merged->compiled == merged->base && str_equal(merged->written, input->written)))
        return true;

    merged->result = ptx_parse(input->path, changes_apply(merged->compiled, combine(merged, pinned)));
    if (!merged->result)
        return false;
    const PtxModule *now_written = parse_unless_known(input->path, merged->written, merged->compiled);
    if (!now_written)
        return false;
    drop_caught_up(merged, changes_between(now_written, merged->result, input->module_id), pinned);
    return true;
}
