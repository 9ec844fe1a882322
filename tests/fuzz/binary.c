// The input is a host object, a shared library or a cubin.
#include "fuzz.h"

#include "formats/binary/cubin.h"
#include "formats/binary/elf.h"
#include "formats/binary/fatbin.h"
#include "formats/binary/shared_object.h"
#include "inspect/diff/kernels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Bytes file = fuzz_begin(data, size);
    const Elf elf = elf_read(file);
    EACH (section, elf.sections)
        fuzz_require(!section->content.size ||
                     (section->content.data >= file.data &&
                      section->content.data + section->content.size <= file.data + size));
    shared_object_parse(elf.file);
    const CubinUsage usage = cubin_usage(file, MADE_BY_PTXAS);
    EACH (function, usage.functions)
        fuzz_require(elf_defines(&elf, function->name));
    fuzz_require(str_starts(cubin_arch(file), "sm_"));
    const DeviceCode code = device_code_read(file);
    fuzz_require(code.entries.count || device_code_fit(&code, "sm_90") == FIT_NONE);
    fuzz_require(!code.entries.count == !*device_code_describe(&code));
    fuzz_require(with_weak_registration(file).size == size && with_hidden_module_ids(file).size == size);
    const Fatbins fatbins = fatbins_read(file);
    EACH (fatbin, fatbins)
        fuzz_require(fatbin->bytes.data + fatbin->bytes.size <= file.data + size);
    CodeImage image = {.arch = cubin_arch(file), .content = file};
    CodeImages images = {0};
    image_read(&image, MADE_BY_PTXAS);
    PUSH(&images, &image);
    const KernelDiffs diffs = kernels_diff(kernels_of(images), kernels_of(images));
    EACH (diff, diffs)
        fuzz_require(diff->before && diff->after);
    return 0;
}
