#include "model/toolchain/device_flags.h"

#include "base/path.h"

#include <string.h>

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

// What else comes and goes with a flag of cicc.
static const struct {
    const char *flag;
    const char *opposite, *companion, *macro;
} side_effects[] = {
    {"-ftz=1", .opposite = "-ftz=0"},
    {"-prec_div=0", .opposite = "-prec_div=1"},
    {"-prec_sqrt=0", .opposite = "-prec_sqrt=1"},
    {"-fmad=0", .opposite = "-fmad=1"},
    {"-fast-math", .companion = "--gen_div_approx_ftz"},
    {"--device-c", .macro = "-D__CUDACC_RDC__"},
};

// "-DNAME" for "-DNAME=VALUE". A pin has the values without this checkout's paths.
static const char *without_value(const char *flag)
{
    return str_starts(flag, "-D") ? str_copy(flag, strcspn(flag, "=")) : flag;
}

static void remove_flag(StrList *argv, const char *flag)
{
    StrList rest = {0};
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = argv->items[i];
        const bool takes_next = str_among(word, "-D -U -include -maxreg") && i + 1 < argv->count;
        const char *next = takes_next ? argv->items[++i] : NULL;
        const char *joined = word;
        if (takes_next && str_among(word, "-D -U"))
            joined = str_concat(word, next);
        else if (takes_next)
            joined = str_format("%s=%s", word, path_name(next));
        if (!flag || !str_equal(without_value(joined), without_value(flag)))
            ADD(&rest, word, next);
    }
    *argv = rest;
}

static void add_flag(StrList *argv, const char *flag)
{
    const bool is_pair = flag && (str_starts(flag, "-include=") || str_starts(flag, "-maxreg="));
    if (is_pair)
        ADD(argv, str_copy(flag, strcspn(flag, "=")), strchr(flag, '=') + 1);
    else
        ADD(argv, flag);
}

static void switch_flag(CiccCall *call, const char *flag, bool is_on)
{
    void (*const with)(StrList *, const char *) = is_on ? add_flag : remove_flag;
    void (*const against)(StrList *, const char *) = is_on ? remove_flag : add_flag;
    const bool is_preprocessors =
        str_starts(flag, "-D") || str_starts(flag, "-U") || str_starts(flag, "-include");
    with(is_preprocessors ? &call->preprocess : &call->command, flag);
    for (size_t i = 0; i < COUNT(side_effects); i++) {
        if (!str_equal(flag, side_effects[i].flag))
            continue;
        against(&call->command, side_effects[i].opposite);
        with(&call->command, side_effects[i].companion);
        with(&call->preprocess, side_effects[i].macro);
    }
}

CiccCall cicc_call_with_flags(CiccCall call, StrList own, StrList others)
{
    call.preprocess = list_copy(call.preprocess);
    call.command = list_copy(call.command);
    EACH (flag, own)
        if (!list_has(others, *flag))
            switch_flag(&call, *flag, false);
    EACH (flag, others)
        if (!list_has(own, *flag))
            switch_flag(&call, *flag, true);
    return call;
}
