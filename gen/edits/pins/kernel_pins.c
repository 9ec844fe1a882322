#include "edits/pins/kernel_pins.h"

#include "base/file.h"

#include <math.h>

static const char *gain_path(const Layout *layout, const char *code)
{
    return layout_in_state(layout, str_concat("gains/", code));
}

// The kernels of `module` that run some of the pin's code.
static StrList kernels_using(const PtxModule *module, const Pin *pin)
{
    Map names = {0};
    StrList kernels = {0};
    functions_affected(module, pin->changes, &names);
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION && item->is_kernel && map_get(&names, item->name))
            ADD(&kernels, item->name);
    return kernels;
}

static void widen(PinTolerance *tolerance, const PtxModule *module, Changes pinned, const char *symbol)
{
    EACH (change, pinned) {
        const PinTolerance own = change->pin->notes.tolerance;
        if ((own.rtol > 0 || own.atol > 0) && list_has(kernels_using(module, change->pin), symbol))
            *tolerance = (PinTolerance){fmax(tolerance->rtol, own.rtol), fmax(tolerance->atol, own.atol)};
    }
}

// The pin in force that `fresh` would replace with the same code, or NULL.
static const Pin *same_pin(const Merged *merged, const Pin *fresh)
{
    EACH (change, fresh->changes)
        if (changes_find(merged->edited, change->key))
            return NULL;
    const Change *pinned = changes_find(merged->pinned, fresh->key);
    return pinned && !pinned->pin->shares_file ? pinned->pin : NULL;
}

static void find_sole_pin(const Merged *merged, const char *symbol, KernelPins *pins)
{
    const NewPins all = pins_of_changes(merged->compiled, changes_between(merged->compiled, merged->result));
    const Pin *sole = NULL;
    EACH (pin, all) {
        const StrList kernels = kernels_using(merged->result, pin);
        if (!list_has(kernels, symbol))
            continue;
        if (sole || kernels.count > 1)
            return;
        sole = pin;
    }
    if (!sole)
        return;
    const Pin *present = same_pin(merged, sole);
    pins->code = pin_code_digest(present ? present : sole);
    pins->toolkit = sole->toolkit;
    pins->is_pinned = present;
}

bool kernel_pins_read(const Layout *layout, const Unit *unit, const char *editable, const char *symbol,
                      KernelPins *pins)
{
    Editable file;
    Merged merged;
    *pins = (KernelPins){0};
    if (!editable_load(layout, editable, unit, &file, &merged))
        return false;
    const bool has_result =
        merged.result && !merged.stale_edits.count && !merged.stale_pins.count && !merged.conflicts.count;
    const PtxModule *module = has_result ? merged.result : merged.compiled;
    widen(&pins->tolerance, module, merged.pins.in_force, symbol);
    widen(&pins->tolerance, module, merged.pins.stale, symbol);
    if (has_result)
        find_sole_pin(&merged, symbol, pins);
    return true;
}

void kernel_pins_note_gain(const Layout *layout, const KernelPins *pins, double speedup, const char *gpu)
{
    if (pins->code && gpu)
        (void)file_replace(gain_path(layout, pins->code),
                           bytes_of(gain_text((PinGain){speedup, gpu, pins->toolkit, pins->code})));
}

PinGain pin_latest_gain(const Layout *layout, const Pin *pin)
{
    const char *code = pin_code_digest(pin);
    const PinGain noted = gain_parse(str_or(file_text(gain_path(layout, code)), ""));
    if (str_equal(noted.code, code))
        return noted;
    return pin_has_gain(pin) ? pin->notes.gain : (PinGain){0};
}
