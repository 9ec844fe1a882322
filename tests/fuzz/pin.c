// The input is a pin, a form feed, and the PTX to put it into.
#include "fuzz.h"

#include "ptx/merge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const StrList texts = list_split(fuzz_begin(data, size).data, "\f");
    Pin pin;
    if (!texts.count)
        return 0;
    if (!pin_parse("pin.ptx", texts.items[0], "_id", &pin)) {
        fuzz_require(str_starts(error_text(), "pin.ptx:"));
        return 0;
    }
    Merged merged;
    const char *base = LAST(texts);
    if (merge(&(MergeInput){"k.ptx", base, base, base, base, &pin, "_id", "{\"a\":\"1\"}", size % 2},
              &merged))
        fuzz_require(*pin_text(&merged.kept_pin));
    return 0;
}
