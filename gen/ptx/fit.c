#include "ptx/fit.h"

#include "base/json.h"

Grounds change_lost_grounds(const Change *change, const PtxModule *compiled)
{
    Grounds grounds = {0};
    if (change->pin)
        grounds = change->pin->grounds;
    else if (change->old)
        grounds = grounds_of(change->old, change->key, change->module, change->item);
    Grounds lost = {0};
    EACH (ground, grounds)
        if (!ground_holds(ground, compiled))
            PUSH(&lost, *ground);
    return lost;
}

static bool base_matches(const Change *change, const PtxModule *compiled)
{
    if (change->fingerprint)
        return str_equal(change->fingerprint,
                         base_fingerprint(compiled, change->key, change->item, change->pin->module_id));
    if (!change->old)
        return false;
    const char *now = item_digest(compiled, ptx_find(compiled, change->key));
    return str_equal(item_digest(change->old, change_old_item(change)), now) &&
           !change_lost_grounds(change, compiled).count;
}

bool change_fits(const Change *change, const PtxModule *compiled)
{
    const PtxItem *item = ptx_find(compiled, change->key);
    if (change->old == compiled || base_matches(change, compiled))
        return true;
    if (!item || !change->item)
        return !item && !change->item;
    return str_equal(canonical_text(compiled, item), canonical_text(change->module, change->item));
}

bool change_has_vanished(const Change *change, const PtxModule *compiled)
{
    if (ptx_find(compiled, change->key))
        return false;
    // Without its base, only a kernel is known not to be the user's own addition.
    return change->old ? change_old_item(change) != NULL : change_is_kernel(change);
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

static void sort_format_1(const Pin *pin, const PtxModule *compiled, PinContext context, SortedPins *sorted)
{
    Changes fitting = {0};
    Changes unfit = {0};
    bool alters_any = false;
    bool only_kernels_unfit = true;
    EACH (change, pin->changes) {
        if (changes_find(sorted->in_force, change->key)) {
            changes_add(&sorted->spare, change);
        } else if (change_fits(change, compiled)) {
            changes_add(&fitting, change);
            alters_any = alters_any || ptx_find(compiled, change->key);
        } else {
            changes_add(&unfit, change);
            only_kernels_unfit = only_kernels_unfit && change_is_kernel(change);
        }
    }
    const bool is_foreign = unfit.count && options_differ(pin->options, context.options);
    // Kernels stand alone. Anything else may be something that the rest of the pin relies on.
    const bool skips_all = is_foreign && !(alters_any && only_kernels_unfit);
    changes_extend(skips_all ? &sorted->skipped : &sorted->in_force, fitting);
    changes_extend(is_foreign ? &sorted->skipped : &sorted->stale, unfit);
}

static bool pin_fits(const Pin *pin, const PtxModule *compiled)
{
    EACH (change, pin->changes)
        if (!change_fits(change, compiled))
            return false;
    return true;
}

static bool put_in_force(const Pin *pin, SortedPins *sorted)
{
    const Change *rival = changes_find(sorted->in_force, pin->key);
    const bool is_beaten = rival && rival->pin->target && !pin->target;
    EACH (change, pin->changes) {
        const Change *other = changes_find(sorted->in_force, change->key);
        if (is_beaten || !other)
            continue;
        if (!str_equal(item_digest(other->module, other->item), item_digest(change->module, change->item)))
            return fail("%s and %s both apply, and hold different code for %s", other->pin->path, pin->path,
                        change->title) ||
                   hint("make them agree, or delete one");
    }
    if (rival) {
        changes_add(&sorted->spare, changes_find(pin->changes, pin->key));
        return true;
    }
    EACH (change, pin->changes)
        if (!changes_find(sorted->in_force, change->key))
            changes_add(&sorted->in_force, change);
    return true;
}

// A pin for one target beats a pin for all.
static Pins restricted_first(Pins pins)
{
    Pins ordered = {0};
    EACH (pin, pins)
        if ((*pin)->format == 2 && (*pin)->target)
            PUSH(&ordered, *pin);
    EACH (pin, pins)
        if ((*pin)->format == 2 && !(*pin)->target)
            PUSH(&ordered, *pin);
    return ordered;
}

bool pins_sort(Pins pins, const PtxModule *compiled, PinContext context, SortedPins *sorted)
{
    *sorted = (SortedPins){0};
    Changes unfit = {0};
    const Pins ordered = restricted_first(pins);
    EACH (pin, ordered) {
        if (!pin_fits(*pin, compiled))
            changes_extend(&unfit, pin_subjects(*pin));
        else if (!put_in_force(*pin, sorted))
            return false;
    }
    EACH (pin, pins)
        if ((*pin)->format == 1)
            sort_format_1(*pin, compiled, context, sorted);
    EACH (change, unfit) {
        if (changes_find(sorted->in_force, change->key))
            changes_add(&sorted->spare, change);
        else if (list_has(change->pin->flags, context.flags))
            changes_add(&sorted->stale, change);
        else
            changes_add(&sorted->skipped, change);
    }
    return true;
}
