#include "run/share/supported.h"

#include "formats/host_flags.h"
#include "model/toolchain/plan.h"
#include "run/warm/launch.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TOOLKITS "12.0 12.9 13.0 13.2"

#ifdef __x86_64__
#define IS_KNOWN_MACHINE true
#else
#define IS_KNOWN_MACHINE false
#endif

// Patterns, as in a shell. None of these flags reads or writes a file, or records a name or a place.
#define GCC_FLAGS                                                                                            \
    "-E -c -O* -w -W[!alp]* -W[alp][!,]* -pedantic* -m* -pthread -fopenmp -fPIC -fpic -fPIE -fpie -fno-lto " \
    "-fvisibility* -fstrict-aliasing -fno-strict-aliasing -fexceptions -fno-omit-frame-pointer -ffast-math " \
    "-fstack-protector* -ffunction-sections -fdata-sections -fdiagnostics-color* -pipe"
// With debug information, a precompiled header gives other bytes.
#define PREPROCESSOR_FLAGS GCC_FLAGS " -g -g[012]"

#define FRONT_END_FLAGS                                                                                      \
    "--c++1[147] --c++20 --gnu_version=* --static-host-stub --device-hidden-visibility --allow_managed "     \
    "--display_error_number --m64 -m64 --parse_templates --no-version-ident -tused --device-c "              \
    "--extended-lambda --relaxed_constexpr -ftz=? -prec_div=? -prec_sqrt=? -fmad=? -fast-math "              \
    "--gen_div_approx_ftz -generate-line-info -w --promote_warnings --diag_suppress=* "                      \
    "--host-stub-linkage-explicit -kernel-params-are-restrict -extra-device-vectorization"
#define FRONT_END_FLAGS_WITH_VALUE                                                                           \
    "--orig_src_file_name --orig_src_path_name --module_id_file_name --include_file_name --gen_c_file_name " \
    "--stub_file_name --gen_device_file_name -o -arch -maxreg --diag_suppress --diag_warn --diag_error"

static bool matches_any(const char *word, StrList patterns)
{
    EACH (pattern, patterns)
        if (fnmatch(*pattern, word, 0) == 0)
            return true;
    return false;
}

static const char *value_after(StrList argv, const char *start)
{
    EACH (word, argv)
        if (str_starts(*word, start))
            return *word + strlen(start);
    return "";
}

static bool role_is_known(HostRole role, SharedKind kind)
{
    if (role == HOST_FORCED_HEADER)
        return kind == SHARE_PREPROCESSOR;
    return host_role_is_header_folder(role) || role == HOST_INPUT || role == HOST_OUTPUT ||
           role == HOST_LANGUAGE || role == HOST_STD || role == HOST_DEFINE || role == HOST_UNDEFINE ||
           role == HOST_DEPS || role == HOST_DEPFILE || role == HOST_DEP_OPTION;
}

static const char *unknown_gcc_flag(const SharedTool *tool)
{
    const StrList known = list_split(tool->kind == SHARE_PREPROCESSOR ? PREPROCESSOR_FLAGS : GCC_FLAGS, " ");
    const HostFlags flags = host_flags_parse(list_tail(tool->argv, 1));
    EACH (flag, flags)
        if (!role_is_known(flag->role, tool->kind) && !matches_any(flag->words.items[0], known))
            return flag->words.items[0];
    return NULL;
}

static const char *unknown_front_end_flag(const SharedTool *tool)
{
    const StrList known = list_split(FRONT_END_FLAGS, " ");
    const char *text = argv_value(tool->step->frontend.preprocess, "-o");
    for (size_t i = 1; i < tool->argv.count; i++) {
        const char *word = tool->argv.items[i];
        if (str_among(word, FRONT_END_FLAGS_WITH_VALUE))
            i++;
        else if (!str_equal(word, text) && !matches_any(word, known))
            return word;
    }
    return NULL;
}

// No flag of the host compile has a version, so its precompiled header asks for GCC's.
static const char *unknown_tool(const SharedTool *tool)
{
    enum { MAJOR_UNIT = 10000 };
    if (tool->kind == SHARE_HOST_COMPILER)
        return NULL;
    const StrList preprocess = tool->step->frontend.preprocess;
    const char *toolkit = str_format("%s.%s", value_after(preprocess, "-D__CUDACC_VER_MAJOR__="),
                                     value_after(preprocess, "-D__CUDACC_VER_MINOR__="));
    if (tool->kind == SHARE_FRONT_END && !str_among(toolkit, TOOLKITS))
        return str_concat("CUDA ", toolkit);
    const long gcc = strtol(value_after(tool->step->command, "--gnu_version="), NULL, 10) / MAJOR_UNIT;
    return gcc < OLDEST_GCC || gcc > NEWEST_GCC ? "this host compiler" : NULL;
}

const char *sharing_obstacle(const SharedTool *tool)
{
    const char *unknown = IS_KNOWN_MACHINE ? unknown_tool(tool) : "this processor";
    if (!unknown)
        unknown = tool->kind == SHARE_FRONT_END ? unknown_front_end_flag(tool) : unknown_gcc_flag(tool);
    if (unknown)
        return str_concat("sharing has not been compared for ", unknown);
    return launch_obstacle(tool->argv, tool->launcher);
}
