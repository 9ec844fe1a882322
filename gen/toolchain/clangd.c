#include "toolchain/clangd.h"

#include "toolchain/nvcc_args.h"
#include "toolchain/nvcc_syntax.h"

#include <stdlib.h>

static void add_meaningful(StrList *flags, StrList words)
{
    NvccArgs args = {0};
    nvcc_args_parse(words, &args, &(StrList){0});
    EACH (arg, args) {
        const char *name = arg->words.items[0];
        const char *option = NULL;
        if (arg->role == NVCC_DEFINE || arg->role == NVCC_INCLUDE)
            option = arg->role == NVCC_DEFINE ? "-D" : "-I";
        else if (arg->role == NVCC_SYSTEM_INCLUDE || arg->role == NVCC_STD)
            option = arg->role == NVCC_STD ? "-std=" : "-isystem";
        else if (str_starts(name, "-include") || str_starts(name, "--pre-include"))
            option = "-include";
        else if (str_starts(name, "-U"))
            list_extend(flags, arg->words);
        const StrList values = option ? nvcc_value_items(arg->value) : (StrList){0};
        EACH (value, values)
            ADD(flags, str_concat(option, *value));
    }
}

// clang's own CUDA headers fit only the toolkits that came before it, so the prelude takes their place.
StrList clangd_cuda_flags(const Toolchain *toolchain, const char *prelude, const char *arch,
                          StrList nvcc_flags, StrList host_flags)
{
    StrList flags = LIST("clang++", "-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
                         "-Wno-unknown-cuda-version", "-Wno-unknown-pragmas", "-std=c++17", "-ferror-limit=0",
                         "-Xclang", "-fcuda-allow-variadic-functions");
    const StrList version = list_split(toolchain->version, ".");
    const char *const parts[] = {"MAJOR", "MINOR", "BUILD"};
    for (size_t i = 0; i < COUNT(parts) && i < version.count; i++)
        ADD(&flags, str_format("-DCUNINJA_CUDA_%s=%s", parts[i], version.items[i]));
    ADD(&flags, arch ? str_format("-D__CUDA_ARCH_LIST__=%lu0", strtoul(arch, NULL, 10)) : NULL, "-include",
        prelude);
    add_meaningful(&flags, nvcc_flags);
    add_meaningful(&flags, host_flags);
    return flags;
}
