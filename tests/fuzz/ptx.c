// The input is up to three modules, with form feeds between: a base, an edit of it, and the compiler's next.
#include "fuzz.h"

#include "edits/changes/check.h"
#include "edits/changes/compose.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const StrList texts = list_split(fuzz_begin(data, size).data, "\f");
    EACH (text, texts) {
        const PtxModule *module = ptx_parse("k.ptx", *text);
        fuzz_require(!module || str_equal(with_strong_edits(module, (Changes){0}), *text));
    }
    if (texts.count < 2)
        return 0;
    Merged merged;
    const MergeInput input = {"k.ptx", texts.items[0], texts.items[0], texts.items[1],
                              .compiled = LAST(texts)};
    if (!merge(&input, &merged))
        return 0;
    if (!check_against_stub(merged.compiled, merged.result))
        fuzz_require(*error_text());
    warnings_of_changes(&merged, size % 2);
    const NewPins pins = pins_of_changes(merged.compiled, changes_between(merged.compiled, merged.result));
    EACH (pin, pins)
        fuzz_require(*pin_text(pin) && *pin_base_digest(pin));
    return 0;
}
