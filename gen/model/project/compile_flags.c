#include "model/project/compile_flags.h"

#include "formats/host_flags.h"
#include "model/toolchain/nvcc_args.h"
#include "model/toolchain/toolkit_layout.h"

#include <stdlib.h>
#include <string.h>

unsigned standard_rank(const char *name)
{
    enum { OLDEST = 98 };
    const char *number = name + strcspn(name, "0123456789");
    // Names of drafts, which only the host compiler knows.
    static const char *const drafts[][2] = {
        {"1y", "14"}, {"1z", "17"}, {"2a", "20"}, {"2b", "23"}, {"2c", "26"}};
    for (size_t i = 0; i < COUNT(drafts); i++)
        if (str_equal(number, drafts[i][0]))
            number = drafts[i][1];
    const unsigned year = (unsigned)strtoul(number, NULL, 10);
    return year == OLDEST ? 0 : year;
}

// As in CMake, a package raises the standard to the one that its headers need. NULL for the default.
static const char *standard_of(const Settings *settings)
{
    const LeastStandard least = settings->least_std;
    const bool suffices = settings->std ? standard_rank(settings->std) >= least.rank : !least.exceeds_default;
    return suffices ? settings->std : str_format("c++%02u", least.rank);
}

Program host_compiler_for(Language language)
{
    return language == LANGUAGE_CXX ? PROGRAM_CXX : PROGRAM_CC;
}

StrList preprocessor_flags(const Toolchain *toolchain, const Settings *settings)
{
    StrList flags = {0};
    EACH (define, settings->lists[DEFINES])
        ADD(&flags, str_concat("-D", *define));
    EACH (folder, settings->lists[INCLUDES])
        ADD(&flags, str_concat("-I", *folder));
    list_add_each(&flags, "-isystem", settings->lists[SYSTEM_INCLUDES]);
    // Naming the compiler's own folder would break its #include_next.
    EACH (folder, toolchain->include_folders)
        if (!str_equal(*folder, "/usr/include"))
            ADD(&flags, "-isystem", *folder);
    return flags;
}

StrList host_compile_command(const Toolchain *toolchain, const Settings *settings, Language language,
                             bool needs_pic)
{
    static const char *const names[] = {[LANGUAGE_CXX] = "c++",
                                        [LANGUAGE_C] = "c",
                                        [LANGUAGE_ASSEMBLY] = "assembler",
                                        [LANGUAGE_ASSEMBLY_WITH_CPP] = "assembler-with-cpp"};
    const bool is_cxx = language == LANGUAGE_CXX;
    const char *standard = is_cxx ? standard_of(settings) : NULL;
    StrList command = toolchain_command(toolchain, host_compiler_for(language));
    ADD(&command, "-x", names[language]);
    // The description wins: by coming last, but with header folders by coming first.
    const HostFlags env = host_flags_parse(is_cxx ? toolchain->env_flags.cxx : toolchain->env_flags.c);
    StrList env_folders = {0};
    EACH (flag, env)
        list_extend(host_role_is_header_folder(flag->role) ? &env_folders : &command, flag->words);
    if (needs_pic)
        ADD(&command, "-fPIC");
    if (standard)
        ADD(&command, str_concat("-std=", standard));
    list_extend(&command, preprocessor_flags(toolchain, settings));
    list_extend(&command, env_folders);
    list_extend(&command, settings->lists[is_cxx ? CXX_FLAGS : C_FLAGS]);
    return command;
}

StrList host_link_command(const Toolchain *toolchain)
{
    StrList command = toolchain_command(toolchain, PROGRAM_CXX);
    list_extend(&command, toolchain->env_flags.link);
    return command;
}

StrList runtime_libraries(const Toolchain *toolchain, Cudart cudart)
{
    StrList flags = LIST("-lcudadevrt");
    if (cudart == CUDART_SHARED)
        ADD(&flags, str_concat("-l", str_or(toolchain->shared_runtime, "cudart")));
    else if (cudart != CUDART_NONE)
        ADD(&flags, "-lcudart_static");
    ADD(&flags, "-lrt", "-lpthread", "-ldl");
    return flags;
}

// nvcc warns of a second -std.
static StrList without_standard(StrList flags)
{
    NvccArgs args = {0};
    StrList others = {0};
    nvcc_args_parse(flags, &args, &(StrList){0});
    EACH (arg, args)
        if (arg->role != NVCC_STD)
            list_extend(&others, arg->words);
    return others;
}

void request_add_settings(Request *request, const Toolchain *toolchain, const Settings *settings)
{
    const char *standard = standard_of(settings);
    const EnvFlags *env = &toolchain->env_flags;
    list_extend(&request->nvcc_flags, standard ? without_standard(env->cuda) : env->cuda);
    if (standard)
        ADD(&request->nvcc_flags, str_concat("-std=", standard));
    list_extend(&request->nvcc_flags, settings->lists[NVCC_FLAGS]);
    list_extend(&request->host_flags, toolchain_host_flags(toolchain));
    list_extend(&request->host_flags, env->cuda_host);
    list_extend(&request->host_flags, settings->lists[HOST_FLAGS]);
    request->ptxas_flags = settings->lists[PTXAS_FLAGS];
    if (request->product == PRODUCT_DEVICE_LINK) {
        list_extend(&request->nvcc_flags, toolkit_unnamed_folder_flags(toolchain));
        return;
    }
    request->includes = settings->lists[INCLUDES];
    request->system_includes = list_copy(settings->lists[SYSTEM_INCLUDES]);
    list_extend(&request->system_includes, toolchain->unnamed_include_folders);
    request->defines = settings->lists[DEFINES];
}
