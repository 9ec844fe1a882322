// The environment in which every way to find nvcc leads to the nvcc wrapper.
#include "adopt/wrapper/toolkit_folder.h"

#include "adopt/wrapper/preload/intercept.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "model/toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND_VARIABLES "NVCC CUDACXX PYTORCH_NVCC CUDA_NVCC_EXECUTABLE"
#define FOLDER_VARIABLES "CUDA_HOME CUDA_PATH CUDA_ROOT CUDAToolkit_ROOT"

static bool put_first(const char *name, const char *item, const char *separator)
{
    return environment_set(name, list_join(LIST(item, environment_get(name)), separator));
}

// NULL unless `program` is an nvcc, or stands for one in a toolkit folder. A cache may go by nvcc's name too.
static const char *real_nvcc(const char *program)
{
    if (!program)
        return NULL;
    program = nvcc_behind(program);
    const char *name = path_name(path_real(program));
    const bool is_named_so = str_equal(path_name(program), "nvcc") || str_equal(name, "nvcc");
    if (!is_named_so || str_among(name, "ccache sccache") || program_is_wrapper(program))
        return NULL;
    return program;
}

static const char *nvcc_on_path(void)
{
    const StrList folders = environment_list("PATH", ":");
    EACH (folder, folders) {
        const char *nvcc = real_nvcc(program_find("nvcc", *folder));
        if (nvcc)
            return nvcc;
    }
    return NULL;
}

// CUDACXX, for one, may name clang++.
static const char *usual_nvcc(void)
{
    StrList others = {0};
    const char *nvcc = nvcc_find(others);
    while (nvcc && !real_nvcc(nvcc)) {
        ADD(&others, nvcc);
        nvcc = nvcc_find(others);
    }
    return nvcc;
}

// The value may hold a launcher and flags, or name another compiler, such as clang++.
static bool redirect_command(const char *name, const char *usual)
{
    const char *value = environment_get(name);
    if (!value)
        return environment_set(name, path_join(usual, "bin/nvcc"));
    StrList words = LIST(value);
    list_extend(&words, list_split(value, " \t"));
    EACH (word, words) {
        const char *nvcc = real_nvcc(program_on_path(*word));
        if (!nvcc)
            continue;
        const char *folder = toolkit_folder_for(nvcc);
        const char *at = strstr(value, *word);
        return folder && environment_set(name, str_format("%.*s%s/bin/nvcc%s", (int)(at - value), value,
                                                          folder, at + strlen(*word)));
    }
    return true;
}

static bool redirect_folder(const char *name, const char *usual)
{
    const char *value = environment_get(name);
    if (!value)
        return environment_set(name, usual);
    const char *nvcc = real_nvcc(program_find("nvcc", path_join(value, "bin")));
    if (!nvcc)
        return true;
    const char *folder = toolkit_folder_for(nvcc);
    return folder && environment_set(name, folder);
}

// An outer `cuninja exec` may have named one too.
static bool add_makefile(const char *usual)
{
    const StrList named = environment_list("MAKEFILES", " \t");
    StrList makefiles = LIST(path_join(usual, EXEC_MAKEFILE));
    EACH (path, named)
        if (!path_below(*path, path_folder(usual)))
            ADD(&makefiles, *path);
    return environment_set("MAKEFILES", list_join(makefiles, " "));
}

// Last, since a user's library may have to come first.
static bool preload(const char *usual)
{
    return environment_set(
        "LD_PRELOAD",
        list_join(LIST(environment_get("LD_PRELOAD"), path_join(usual, INTERCEPT_LIBRARY_NAME)), ":"));
}

static bool pass_sccache(const char *usual)
{
    const char *sccache = program_on_path("sccache");
    if (!sccache || path_below(sccache, path_folder(usual)))
        return true;
    const char *folder = toolkit_folder_for_sccache(sccache);
    return folder && put_first("PATH", folder, ":");
}

// A ccache that knows a compiler by its name and version alone would answer with what the real nvcc has made.
static bool sharpen_ccache(void)
{
    if (!program_on_path("ccache"))
        return true;
    const ProcessResult check =
        process_run(LIST("ccache", "--get-config", "compiler_check"), NULL, OUTPUT_CAPTURE_BOTH);
    return check.status || str_among(str_trim(check.output), "mtime content") ||
           environment_set("CCACHE_COMPILERCHECK", "content");
}

bool redirect_to_wrapper(void)
{
    const char *nvcc = usual_nvcc();
    if (!nvcc)
        return nvcc_refuse_missing();
    const char *usual = toolkit_folder_for(nvcc);
    const char *on_path = toolkit_folder_for(str_or(nvcc_on_path(), nvcc));
    if (!usual || !on_path)
        return false;
    if (!environment_get("NVCC") && !environment_set("CUNINJA_DEFAULT_NVCC", path_join(usual, "bin/nvcc")))
        return false;
    const StrList commands = list_split(COMMAND_VARIABLES, " ");
    EACH (name, commands)
        if (!redirect_command(*name, usual))
            return false;
    const StrList folders = list_split(FOLDER_VARIABLES, " ");
    EACH (name, folders)
        if (!redirect_folder(*name, usual))
            return false;
    return environment_set(WRAPPER_VARIABLE, wrapper_program()) && add_makefile(usual) && sharpen_ccache() &&
           pass_sccache(usual) && put_first("PATH", path_join(on_path, "bin"), ":") && preload(usual);
}
