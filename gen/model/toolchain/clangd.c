// Flags with which clangd reads CUDA source.
#include "model/toolchain/toolchain.h"

#include "model/toolchain/nvcc_args.h"
#include "model/toolchain/nvcc_syntax.h"

#include <stdlib.h>

// clang's spelling of an option with values, or NULL.
static const char *clang_option(const NvccArg *arg)
{
    static const char *const options[NVCC_ROLE_COUNT] = {[NVCC_DEFINE] = "-D",
                                                         [NVCC_INCLUDE] = "-I",
                                                         [NVCC_SYSTEM_INCLUDE] = "-isystem",
                                                         [NVCC_STD] = "-std="};
    const char *name = arg->words.items[0];
    if (str_starts(name, "-include") || str_starts(name, "--pre-include"))
        return "-include";
    return options[arg->role];
}

static void add_meaningful(StrList *flags, StrList words)
{
    NvccArgs args = {0};
    nvcc_args_parse(words, &args, &(StrList){0});
    EACH (arg, args) {
        const char *option = clang_option(arg);
        if (option) {
            const StrList values = nvcc_value_items(arg->value);
            EACH (value, values)
                ADD(flags, str_concat(option, *value));
        } else if (str_starts(arg->words.items[0], "-U")) {
            list_extend(flags, arg->words);
        }
    }
}

// clang's own CUDA headers fit only the toolkits that came before it, so the prelude takes their place.
StrList clangd_cuda_flags(const Toolchain *toolchain, const char *prelude, const char *arch,
                          StrList nvcc_flags, StrList host_flags)
{
    StrList flags = LIST("clang++", "-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
                         "-Wno-unknown-cuda-version", "-Wno-unknown-pragmas", "-std=c++17", "-ferror-limit=0",
                         "-Xclang", "-fcuda-allow-variadic-functions");
    // clang takes these for errors, and nvcc does not.
    ADD(&flags, "-Wno-register", "-Wno-c++11-narrowing", "-Wno-reserved-user-defined-literal");
    const StrList version = list_split(toolchain->version, ".");
    const char *const parts[] = {"MAJOR", "MINOR", "BUILD"};
    for (size_t i = 0; i < COUNT(parts) && i < version.count; i++)
        ADD(&flags, str_format("-DCUNINJA_CUDA_%s=%s", parts[i], version.items[i]));
    if (arch)
        ADD(&flags, str_format("-D__CUDA_ARCH_LIST__=%lu0", strtoul(arch, NULL, 10)));
    ADD(&flags, "-include", prelude);
    add_meaningful(&flags, nvcc_flags);
    add_meaningful(&flags, toolchain_host_flags(toolchain));
    add_meaningful(&flags, toolchain->env_flags.cuda_host);
    add_meaningful(&flags, host_flags);
    return flags;
}
