// What the preprocessor writes: the depfile, and the preprocessed source.
#include "fuzz.h"

#include "formats/depfile.h"
#include "run/step/digest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Bytes text = fuzz_begin(data, size);
    const StrList paths = depfile_parse(text.data).paths;
    EACH (path, paths)
        fuzz_require(**path);
    fuzz_require(digest_source(text).tokens);
    return 0;
}
