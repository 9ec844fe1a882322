#include "toolchain/device_flags.h"

#include "base/path.h"

// Those of cicc that differ from its defaults.
#define CODE_FLAGS                                                                                           \
    "-g -O0 -O1 -O2 -generate-line-info --device-c -ftz=1 -prec_div=0 -prec_sqrt=0 -fmad=0 -fast-math "      \
    "-kernel-params-are-restrict -extra-device-vectorization"

// They follow the toolkit, the list of architectures, or a flag that counts by itself.
static bool is_nvccs_macro(const char *macro)
{
    return str_starts(macro, "__CUDA") || str_starts(macro, "__NV") ||
           str_starts(macro, "CUDA_DOUBLE_MATH_FUNCTIONS");
}

static void add_preprocessor_flags(StrList argv, StrList *flags)
{
    for (size_t i = 0; i < argv.count; i++) {
        const char *word = argv.items[i];
        const char *next = i + 1 < argv.count ? argv.items[i + 1] : "";
        if (str_among(word, "-D -U"))
            word = str_concat(word, next);
        const bool is_macro = str_starts(word, "-D") || str_starts(word, "-U");
        if (is_macro && !is_nvccs_macro(word + 2))
            ADD(flags, word);
        else if (str_equal(word, "-include") && !str_equal(path_name(next), "cuda_runtime.h"))
            ADD(flags, str_concat("-include=", path_name(next)));
    }
}

StrList device_flags(const Recipe *recipe)
{
    StrList flags = {0};
    EACH (step, recipe->steps) {
        if (step->tool != TOOL_CICC)
            continue;
        add_preprocessor_flags(step->preprocess, &flags);
        EACH (word, step->argv) {
            if (str_among(*word, CODE_FLAGS))
                ADD(&flags, *word);
            else if (str_equal(*word, "-maxreg") && word != &LAST(step->argv))
                ADD(&flags, str_concat("-maxreg=", word[1]));
        }
    }
    list_sort(&flags);
    return list_unique(flags);
}
