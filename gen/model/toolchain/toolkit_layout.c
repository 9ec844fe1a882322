#include "model/toolchain/toolkit_layout.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/nvcc_syntax.h"

#include <string.h>

static void add_unnamed(StrList *all, StrList *unnamed, const char *folder)
{
    if (!file_info(folder).is_folder || list_has(*all, path_real(folder)))
        return;
    ADD(all, path_real(folder));
    ADD(unnamed, path_real(folder));
}

// Their nvcc names lib64, and they have lib.
static void add_wheel_folder(Toolchain *toolchain, const char *top)
{
    EACH (folder, toolchain->lib_folders)
        if (file_exists(*folder))
            return;
    if (!file_info(path_join(top, "lib")).is_folder)
        return;
    toolchain->lib_folders = (StrList){0};
    add_unnamed(&toolchain->lib_folders, &toolchain->unnamed_lib_folders, path_join(top, "lib"));
}

// The toolkit is cuda/VERSION there, and its libraries lie beside that.
static void add_hpc_sdk_folders(Toolchain *toolchain, const char *top)
{
    if (!str_equal(path_name(path_folder(top)), "cuda"))
        return;
    const StrList parts = LIST("math_libs/VERSION", "comm_libs/VERSION/nccl", "comm_libs/VERSION/nvshmem");
    const StrList lib_names = LIST("lib64", "lib");
    EACH (part, parts) {
        const char *home =
            path_join(path_folder(path_folder(top)), str_replace(*part, "VERSION", path_name(top)));
        add_unnamed(&toolchain->include_folders, &toolchain->unnamed_include_folders,
                    path_join(home, "include"));
        EACH (name, lib_names)
            add_unnamed(&toolchain->lib_folders, &toolchain->unnamed_lib_folders, path_join(home, *name));
    }
}

void toolkit_add_unnamed_folders(Toolchain *toolchain)
{
    const char *top = map_get(&toolchain->probe.variables, "TOP");
    if (!top)
        return;
    add_wheel_folder(toolchain, path_real(top));
    add_hpc_sdk_folders(toolchain, path_real(top));
}

bool folder_has_only_sonames(const Toolchain *toolchain, const char *folder)
{
    if (str_matches(folder, "/nvidia/[^/]+/lib$"))
        return true;
    return list_has(toolchain->unnamed_lib_folders, folder) &&
           file_exists(path_join(folder, "libcudadevrt.a"));
}

StrList toolkit_unnamed_folder_flags(const Toolchain *toolchain)
{
    StrList flags = {0};
    EACH (folder, toolchain->unnamed_lib_folders)
        ADD(&flags, "-L", nvcc_value_escape(*folder));
    return flags;
}

bool toolkit_hint_failure(const Toolchain *toolchain, const char *output)
{
    static const struct {
        const char *sign, *part, *wheel, *conda;
    } parts[] = {
        {"cuda_runtime\\.h.*(No such file|not found)", "the runtime's headers", "nvidia-cuda-runtime",
         "cuda-cudart-dev"},
        {"crt/[a-z_]*\\.(h|stub).*(No such file|not found)", "the compiler's headers", "nvidia-cuda-crt",
         "cuda-crt"},
        {"nv/target.*(No such file|not found)", "CCCL's headers", "nvidia-cuda-cccl", "cuda-cccl"},
        {"cicc.*(No such file|not found)|libdevice.*(No such file|not f)", "NVVM", "nvidia-nvvm",
         "cuda-nvvm"},
        {"(cannot find|unable to find library) -lcuda(rt|devrt)", "the runtime's libraries",
         "nvidia-cuda-runtime", "cuda-cudart-static"},
    };
    for (size_t i = 0; i < COUNT(parts); i++)
        if (str_matches(output, parts[i].sign))
            return hint("this toolkit lacks %s; install them with it: %s from pip, or %s from conda-forge",
                        parts[i].part, parts[i].wheel, parts[i].conda);
    if (strstr(output, "Unsupported .version"))
        return hint("this toolkit's ptxas is older than its NVVM; install all its parts in one version");
    return hint("choose a host compiler that CUDA %s supports, with CXX or -D tools.cxx=PATH",
                toolchain->version);
}
