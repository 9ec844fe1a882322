#include "run/draft/halves.h"

#include <stdlib.h>
#include <string.h>

#define RELEASES "12.0 13.0 13.2"

// The options with which the halves have been compared with cicc itself. Line information, relocatable code
// and LTO are not among them.
static const char front_flags[] =
    "--c++11 --c++14 --c++17 --c++20 --static-host-stub --device-hidden-visibility --display_error_number "
    "--allow_managed --extended-lambda --relaxed_constexpr --no-version-ident -tused --clang "
    "--gen_div_approx_ftz "
    "--unsigned_chars --unsigned_wchar_t --arm_pcs --no_exceptions --no_rtti";
static const char front_options_with_equals[] =
    "--gnu_version --clang_version --diag_suppress --diag_warning --diag_error";
static const char front_options_with_values[] =
    "--orig_src_file_name --orig_src_path_name --include_file_name --module_id_file_name --gen_c_file_name "
    "--stub_file_name --gen_device_file_name";

static const struct {
    const char *cicc, *nvvm;
} back_options[] = {{"-ftz=", "-ftz="},
                    {"-prec_div=", "-prec-div="},
                    {"-prec_sqrt=", "-prec-sqrt="},
                    {"-fmad=", "-fma="},
                    {"-fast-math", "-fast-math"}};

static const char *back_option(const char *word)
{
    for (size_t i = 0; i < COUNT(back_options); i++)
        if (str_starts(word, back_options[i].cicc))
            return str_concat(back_options[i].nvvm, str_after(word, back_options[i].cicc));
    return NULL;
}

static void add_arch(const char *arch, const char *release, CiccHalves *halves)
{
    enum { FIRST_WITH_FLOAT128 = 100 };
    ADD(&halves->front, "--nv_arch", arch);
    ADD(&halves->back, str_concat("-arch=", arch));
    if (strtol(str_or(str_after(arch, "compute_"), ""), NULL, 10) < FIRST_WITH_FLOAT128 &&
        !str_equal(release, "12.0"))
        ADD(&halves->front, "--no-device-float128");
}

const char *cicc_halves(StrList cicc, const char *banner, const char *bitcode, CiccHalves *halves)
{
    const char *release =
        str_or(str_after(str_or(strstr(banner, ", release "), ""), ", release "), "unknown");
    release = str_copy(release, strcspn(release, ","));
    if (!str_among(release, RELEASES))
        return str_format("drafts have not been tested with CUDA %s", release);
    *halves = (CiccHalves){LIST(cicc.items[0], "-lgenfe", "--emit-llvm-bc"), LIST(cicc.items[0], "-libnvvm")};
    for (size_t i = 1; i < cicc.count; i++) {
        const char *word = cicc.items[i];
        const bool has_next = i + 1 < cicc.count;
        if (str_equal(word, "-arch") && has_next)
            add_arch(cicc.items[++i], release, halves);
        else if (str_equal(word, "-o") && has_next)
            i++;
        else if (str_among(word, front_options_with_values) && has_next)
            ADD(&halves->front, word, cicc.items[++i]);
        else if (str_equal(word, "-m64"))
            ADD(&halves->front, "--m64");
        else if (back_option(word))
            ADD(&halves->back, back_option(word));
        else if (*word != '-' || str_among(word, front_flags) ||
                 str_among(str_copy(word, strcspn(word, "=")), front_options_with_equals))
            ADD(&halves->front, word);
        else
            return str_format("drafts have not been tested with %s", word);
    }
    ADD(&halves->front, "-o", bitcode);
    return NULL;
}
