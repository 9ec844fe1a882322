// The input is one or more pins, and then the PTX to put them into, with form feeds between.
#include "fuzz.h"

#include "edits/changes/compose.h"
#include "edits/merge/rebase.h"
#include "formats/ptx/module_id.h"

static void carry_over(const Change *change, const PtxModule *compiled)
{
    if (!can_rebase(change))
        return;
    const PtxItems targets = rebase_targets(change, compiled, NULL, &(Map){0});
    Change rebased;
    if (targets.count && rebase(change, compiled, targets.items[0], &rebased))
        fuzz_require(str_equal(rebased.key, targets.items[0]->key));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const StrList texts = list_split(fuzz_begin(data, size).data, "\f");
    if (!texts.count)
        return 0;
    const char *base = LAST(texts);
    MergeInput input = {"k.ptx", base, base, base, base, .context = {"[]", "{\"a\":\"1\"}"}};
    for (size_t i = 0; i == 0 || i + 1 < texts.count; i++) {
        const Pin *pin = pin_parse("pin.ptx", texts.items[i], NEUTRAL_MODULE_ID);
        if (!pin) {
            fuzz_require(str_starts(error_text(), "pin.ptx:"));
            return 0;
        }
        fuzz_require(*pin_text(pin));
        PUSH(&input.pins, pin);
    }
    Merged merged;
    if (merge(&input, &merged))
        EACH (change, merged.stale_pins)
            carry_over(change, merged.compiled);
    return 0;
}
