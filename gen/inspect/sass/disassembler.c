#include "inspect/sass/disassembler.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "formats/binary/elf.h"
#include "model/toolchain/toolchain.h"

const char *cuda_program(const char *toolkit, const char *name)
{
    const char *nvcc = toolkit ? NULL : nvcc_find((StrList){0});
    return toolkit_program(nvcc ? path_folder(nvcc_at_home(nvcc)) : str_or(toolkit, ""), name);
}

bool disassemble_function(const char *toolkit, Bytes cubin, const char *symbol, SassListing *listing)
{
    const char *nvdisasm = cuda_program(toolkit, "nvdisasm");
    if (!nvdisasm)
        return nvdisasm_refuse_missing();
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const Elf elf = elf_read(cubin);
    StrList argv = LIST(nvdisasm, "--print-code", "--print-line-info-ptx", path_join(folder, "k.cubin"));
    const char *path = LAST(argv);
    // A large cubin takes many seconds as a whole.
    EACH (each, elf.symbols)
        if (each->is_defined && str_equal(each->name, symbol))
            ADD(&argv, "--cuda-function-index", str_format("%zu", (size_t)(each - elf.symbols.items)));
    ProcessResult result = {.status = 1};
    if (file_write(path, cubin))
        result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    folder_remove(folder);
    if (result.status)
        return result.output && fail("%s cannot read the cubin: %s", nvdisasm, str_trim(result.output));
    *listing = sass_read(result.output, symbol);
    return true;
}
