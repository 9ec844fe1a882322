#include "inspect/gpu/cupti.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "cupti_activity.h"
#define KERNEL_RECORD "CUpti_ActivityKernel"

// Folders with an include/ below them.
static StrList toolkit_roots(const Toolchain *toolchain)
{
    const char *top = path_folder(path_folder(toolchain->programs[PROGRAM_NVCC]));
    StrList roots = {0};
    // targets/x86_64-linux, of NVIDIA's packages and conda-forge's; the top lies two above it.
    EACH (folder, toolchain->include_folders)
        ADD(&roots, path_folder(*folder), path_join(*folder, "../extras/CUPTI"),
            path_join(*folder, "../../../extras/CUPTI"));
    // For Debian's /usr/bin/nvcc, the top is /usr.
    ADD(&roots, path_join(top, "extras/CUPTI"), top);
    if (str_equal(top, "/usr/lib/nvidia-cuda-toolkit"))
        ADD(&roots, "/usr");
    return list_unique(roots);
}

// Wheels have no name without a version.
static const char *library_in(const char *folder)
{
    const StrList names = folder_names(folder);
    EACH (name, names)
        if (str_starts(*name, "libcupti.so") && file_exists(path_join(folder, *name)))
            return path_join(folder, *name);
    return NULL;
}

static const char *library_below(const char *root)
{
    StrList folders = LIST("lib64", "lib");
    const StrList names = folder_names(path_join(root, "lib"));
    EACH (name, names)
        if (str_ends(*name, "-linux-gnu"))
            ADD(&folders, path_join("lib", *name));
    EACH (folder, folders) {
        const char *library = library_in(path_join(root, *folder));
        if (library)
            return library;
    }
    return NULL;
}

static bool find_kernel_record(Cupti *cupti)
{
    const char *header = path_join(cupti->include_folder, HEADER);
    Bytes text;
    if (!file_load(header, &text))
        return false;
    unsigned long newest = 0;
    for (const char *at = text.data; (at = strstr(at, "} " KERNEL_RECORD));) {
        at += strlen("} " KERNEL_RECORD);
        const unsigned long version = strtoul(at, NULL, 10);
        if (version > newest)
            newest = version;
    }
    cupti->kernel_record = str_format(KERNEL_RECORD "%lu", newest);
    return newest || fail("%s declares no " KERNEL_RECORD, header);
}

bool cupti_find(const Toolchain *toolchain, Cupti *cupti)
{
    const char *chosen = environment_get(CUPTI_VARIABLE);
    const StrList roots = chosen ? LIST(path_real(chosen)) : toolkit_roots(toolchain);
    EACH (root, roots) {
        *cupti = (Cupti){.include_folder = path_join(*root, "include")};
        if (file_exists(path_join(cupti->include_folder, HEADER)))
            cupti->library = library_below(*root);
        if (cupti->library)
            return find_kernel_record(cupti);
    }
    if (chosen)
        return fail("there is no CUPTI in %s, which " CUPTI_VARIABLE " names", chosen) ||
               hint("it must hold include/" HEADER ", and libcupti.so in lib/ or lib64/");
    return fail("the toolkit of %s has no CUPTI, which `cuninja time`, `verify` and `capture` need",
                toolchain->programs[PROGRAM_NVCC]) ||
           hint("install cuda-cupti-dev (conda-forge; NVIDIA's has the version in its name), libcupti-dev "
                "(Debian) or nvidia-cuda-cupti (pip)") ||
           hint("if it lies elsewhere, set " CUPTI_VARIABLE " to its folder");
}

bool cupti_hint(const char *refusal, const char *library)
{
    if (strstr(refusal, "MULTIPLE_SUBSCRIBERS"))
        return hint("it serves one profiler at a time: leave out Nsight, cuda-gdb, or the program's own");
    if (strstr(refusal, "PRIVILEGES"))
        return hint("the driver lets only administrators profile: see NVreg_RestrictProfilingToAdminUsers");
    if (library)
        hint("%s may be too new for the driver, or too old for the GPU; `nvidia-smi` shows the driver's CUDA "
             "version",
             library);
    return hint(CUPTI_VARIABLE " names the folder of another CUPTI");
}
