// nvcc's plan, its command line and options files, and cicc's stub.
#include "fuzz.h"

#include "adopt/wrapper/invocation.h"
#include "base/shell.h"
#include "base/template.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/quirks.h"
#include "model/toolchain/rewrite.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = fuzz_begin(data, size).data;
    Recipe recipe = {.request = {.defines = LIST("A=1"), .includes = LIST("include")},
                     .plan = plan_parse(text)};
    recipe_rewrite(&recipe, LIST("-Wa,-x"));
    fuzz_require(recipe.unknown || recipe.result.path);

    StrList from_file = {0};
    fuzz_require(nvcc_split_options_file(text, &from_file) || strchr(text, '"'));
    fuzz_require(nvcc_split_variable(text, &from_file) || strchr(text, '"'));
    fuzz_require(stub_mended(bytes_of(text)).size >= strlen(text));

    const StrList words = list_split(text, " \n");
    StrList again = {0};
    fuzz_require(shell_split(shell_join(words), &(Map){0}, &again) && list_equal(words, again));
    NvccArgs args = {0};
    if (strstr(text, "-optf") || strstr(text, "--options-file") ||
        !nvcc_args_parse(words, &args, &(StrList){0}))
        return 0;
    const Invocation invocation = invocation_read(args);
    EACH (input, invocation.inputs) {
        fuzz_require(invocation_language(&invocation, *input) <= LANGUAGE_PTX &&
                     invocation_output(&invocation, *input));
        fuzz_require(list_equal(nvcc_value_items(nvcc_value_escape(*input)), LIST(*input)));
    }
    return 0;
}
