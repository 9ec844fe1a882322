// The input is two cubins of one size, as a graft gets them; or the PTX before and after an edit, with a form
// feed between.
#include "fuzz.h"

#include "formats/binary/elf.h"
#include "run/splice/addresses.h"
#include "run/splice/excerpt.h"
#include "run/splice/supported.h"

static void graft_halves(Bytes input)
{
    const size_t half = input.size / 2;
    const Bytes target = {str_copy(input.data, half), half};
    const Bytes donor = {str_copy(input.data + half, half), half};
    numbers_variables(target);
    slots_of(target);
    why_uncompared(LIST("ptxas", "-arch=sm_90"), target);
    addresses_agree(target, donor, (StrList){0});
    LineChanges lines = {0};
    PUSH(&lines, {20, 1, 2});
    const Bytes grafted = graft(target, donor, LIST("_Z1kPi"), lines);
    fuzz_require(!grafted.size || elf_read(target).sections.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Bytes input = fuzz_begin(data, size);
    if (bytes_start(input, ELFMAG)) {
        graft_halves(input);
        return 0;
    }
    const StrList texts = list_split(input.data, "\f");
    Excerpt excerpt;
    if (texts.count == 2 && !excerpt_make(texts.items[0], texts.items[1], (Bytes){"", 0}, &excerpt))
        fuzz_require(excerpt.changed.count && excerpt.changed_kernels <= excerpt.kernels);
    return 0;
}
