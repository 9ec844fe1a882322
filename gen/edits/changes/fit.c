#include "edits/changes/fit.h"

#include "edits/changes/change.h"
#include "edits/changes/extract.h"
#include "edits/changes/pin_format_1.h"

static bool has_same_input(const Change *change, const PtxModule *compiled, Evidence *evidence)
{
    const StrList then = change->pin ? LIST(change->pin->input) : evidence->inputs_of(evidence, change->old);
    const StrList now = evidence->inputs_of(evidence, compiled);
    EACH (input, then)
        if (list_has(now, *input))
            return true;
    return false;
}

// The function `key`, among the present versions of all that it names.
static bool has_same_machine_code(const PtxModule *old, const PtxModule *compiled, const char *key,
                                  Evidence *evidence)
{
    const PtxItem *then = ptx_find(old, key);
    const PtxItem *now = ptx_find(compiled, key);
    if (str_equal(item_digest(old, then), item_digest(compiled, now)))
        return true;
    if (!then || !now || now->kind != ITEM_FUNCTION || ptx_is_for_debugging(compiled))
        return false;
    PtxItems roots = {0};
    PUSH(&roots, now);
    const PtxModule *part = ptx_parse(compiled->path, ptx_extract(compiled, roots, false));
    Changes back = {0};
    changes_add(&back, &(Change){key, key, old, then, "", .old = old});
    return part &&
           evidence->assemble_alike(evidence, part->text.data, changes_apply(part, back), now->is_kernel);
}

bool change_applies(const Change *change, const PtxModule *compiled, Evidence *evidence)
{
    if (change_fits(change, compiled))
        return true;
    if (!evidence || !change->old || !change_old_item(change) != !ptx_find(compiled, change->key))
        return false;
    if (has_same_input(change, compiled, evidence))
        return true;
    const ItemDependencies lost = change_lost_dependencies(change, compiled);
    EACH (dependency, lost) {
        // A pin holds only a digest of what it does not change, and lambdas that have swapped look alike.
        const bool is_known =
            !dependency_is_twins(dependency) &&
            str_equal(dependency->digest, item_digest(change->old, ptx_find(change->old, dependency->key)));
        if (!is_known || !has_same_machine_code(change->old, compiled, dependency->key, evidence))
            return false;
    }
    return has_same_machine_code(change->old, compiled, change->key, evidence);
}

bool change_has_vanished(const Change *change, const PtxModule *compiled)
{
    if (ptx_find(compiled, change->key))
        return false;
    // Without its base, only a kernel is known not to be the user's own addition.
    return change->old ? change_old_item(change) != NULL : change_is_kernel(change);
}

static bool pin_applies(const Pin *pin, const PtxModule *compiled, Evidence *evidence)
{
    EACH (change, pin->changes)
        if (!change_applies(change, compiled, evidence))
            return false;
    return true;
}

bool pin_is_for_other_code(const Pin *pin, const PtxModule *other, const PtxModule *compiled,
                           Evidence *evidence)
{
    const bool is_made_only_there = ptx_find(other, pin->key) && !ptx_find(compiled, pin->key);
    return is_made_only_there || pin_applies(pin, other, evidence);
}

static bool put_in_force(const Pin *pin, SortedPins *sorted)
{
    const Change *rival = changes_find(sorted->in_force, pin->key);
    const bool is_beaten = rival && ((rival->pin->target && !pin->target) || pin->shares_file);
    EACH (change, pin->changes) {
        const Change *other = changes_find(sorted->in_force, change->key);
        if (is_beaten || !other || (pin->shares_file && !other->pin->shares_file))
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

// Evidence is dear, and two bases may give one machine code: it is asked only for a function that is left
// without a pin, and first about the pins that were made under these flags.
static bool choose_among(Pins pins, const PtxModule *compiled, PinContext context, SortedPins *sorted,
                         Changes *unfit)
{
    Pins own = {0};
    Pins others = {0};
    EACH (pin, pins) {
        Pins *later = list_has((*pin)->flags, context.flags) ? &own : &others;
        if (!pin_applies(*pin, compiled, NULL))
            PUSH(later, *pin);
        else if (!put_in_force(*pin, sorted))
            return false;
    }
    EACH (pin, others)
        PUSH(&own, *pin);
    EACH (pin, own) {
        if (changes_find(sorted->in_force, (*pin)->key) || !pin_applies(*pin, compiled, context.evidence))
            changes_extend(unfit, pin_subjects(*pin));
        else if (!put_in_force(*pin, sorted))
            return false;
    }
    return true;
}

// Of a function's unfit pins, the one that was made under these flags is the one to mend.
static bool is_for_other_flags(const Pin *pin, const PtxModule *compiled, PinContext context,
                               const Map *has_own_pin)
{
    if (list_has(pin->flags, context.flags))
        return false;
    return !pin->flags.count || map_get(has_own_pin, pin->key) ||
           (context.evidence && context.evidence->flags_explain(context.evidence, pin, compiled));
}

static void sort_unfit(Changes unfit, const PtxModule *compiled, PinContext context, SortedPins *sorted)
{
    Map has_own_pin = {0};
    EACH (change, unfit)
        if (list_has(change->pin->flags, context.flags))
            map_add(&has_own_pin, change->key);
    EACH (change, unfit) {
        Changes *fate = &sorted->stale;
        if (changes_find(sorted->in_force, change->key))
            fate = &sorted->spare;
        else if (is_for_other_flags(change->pin, compiled, context, &has_own_pin))
            fate = &sorted->skipped;
        changes_add(fate, change);
    }
}

bool pins_sort(Pins pins, const PtxModule *compiled, PinContext context, SortedPins *sorted)
{
    *sorted = (SortedPins){0};
    Pins restricted = {0};
    Pins general = {0};
    EACH (pin, pins) {
        if (pin_is_for_all_targets(*pin))
            PUSH(&general, *pin);
        else if (!(*pin)->shares_file)
            PUSH(&restricted, *pin);
    }
    // A pin for one target beats a pin for all.
    Changes unfit = {0};
    if (!choose_among(restricted, compiled, context, sorted, &unfit) ||
        !choose_among(general, compiled, context, sorted, &unfit))
        return false;
    EACH (file, pins) {
        if (!(*file)->shares_file)
            continue;
        const ConvertedPins converted = pins_from_format_1(*file, compiled, context.flags, context.options);
        if (!choose_among(converted.fitting, compiled, context, sorted, &unfit))
            return false;
        EACH (pin, converted.unfit)
            changes_extend(&unfit, (*pin)->changes);
    }
    sort_unfit(unfit, compiled, context, sorted);
    return true;
}
