// The input is three functions, with form feeds between: a base, an edit of it, and the compiler's next.
#include "fuzz.h"

#include "edits/merge/three_way.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const StrList texts = list_split(fuzz_begin(data, size).data, "\f");
    if (texts.count < 3)
        return 0;
    const Bytes old = bytes_of(texts.items[0]);
    const Bytes edit = bytes_of(texts.items[1]);
    const Bytes now = bytes_of(texts.items[2]);
    const Map none = {0};
    const ThreeWay merged = three_way_merge(old, edit, now, &none);
    fuzz_require(!merged.conflicts || bytes_contain(bytes_of(merged.text), "\n>>>>>>> compiler, now"));
    // It takes two changes to conflict.
    fuzz_require(!three_way_merge(old, edit, old, &none).conflicts);
    const ThreeWay unedited = three_way_merge(old, old, now, &none);
    fuzz_require(!unedited.conflicts && !unedited.unproven);
    fuzz_require(!merged.unproven || !strchr(merged.unproven, '\n'));
    fuzz_require(*renumbered_like(edit, now));
    return 0;
}
