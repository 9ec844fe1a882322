#include "adopt/wrapper/toolkit_folder.h"

#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/preload/intercept.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/shell.h"
#include "base/template.h"
#include "model/toolchain/toolchain.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRAPPER_LINK ".stand-in"
#define VERSION_HEADER "cuda_runtime_api.h"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@"
// How the names of a toolkit's programs start.
#define TOOL_PREFIXES                                                                                        \
    "__nvcc bin2c cicc compute-sanitizer crt cu++filt cuda cuobjdump fatbinary ncu nsys nvcc nvdisasm "      \
    "nvlink nvprof nvprune ptxas tileiras"

__asm__(".pushsection .rodata\n.globl intercept_start, intercept_end\nintercept_start:\n"
        ".incbin \"" INTERCEPT_LIBRARY "\"\nintercept_end:\n.popsection\n");
extern const char intercept_start[], intercept_end[];

static bool can_hold_toolkits(const char *folder)
{
    const bool is_plain = *folder == '/' && !folder[strspn(folder, PLAIN_CHARACTERS)];
    return is_plain && folder_make(folder) && access(folder, W_OK) == 0;
}

// Anybody can make a name in /var/tmp, and builds will run what is in there.
static bool make_private(const char *folder)
{
    struct stat status;
    const bool is_there = mkdir(folder, S_IRWXU) == 0 || file_exists(folder);
    return is_there && lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

const char *toolkit_folders_home(void)
{
    StrList caches = LIST(environment_get("XDG_CACHE_HOME"));
    if (environment_get("HOME"))
        ADD(&caches, path_join(environment_get("HOME"), ".cache"));
    EACH (cache, caches) {
        const char *home = path_join(*cache, "cuninja/toolkits");
        if (can_hold_toolkits(home))
            return home;
    }
    const char *spare = str_format("/var/tmp/cuninja-%u", (unsigned)geteuid());
    const char *home = path_join(spare, "cuninja/toolkits");
    if (make_private(spare) && can_hold_toolkits(home))
        return home;
    fail("there is no cache folder to write to");
    hint("set XDG_CACHE_HOME to one whose path needs no quotes");
    return NULL;
}

const char *wrapper_program(void)
{
    const char *program = program_find("cuninja-nvcc", path_folder(program_self()));
    if (!program)
        program = program_on_path("cuninja-nvcc");
    if (!program)
        fail("cannot find cuninja-nvcc beside %s, or on PATH", program_self());
    return program;
}

// Other builds may be using the folder, so each file is made under this name and then renamed.
static const char *temporary_of(const char *path)
{
    return str_format("%s/.temporary-%d", path_folder(path), (int)getpid());
}

static bool put_link(const char *path, const char *target)
{
    if (str_equal(file_link_target(path), target))
        return true;
    const char *temporary = temporary_of(path);
    return file_remove(temporary) &&
           (symlink(target, temporary) == 0 || fail_system("cannot make the link %s", path)) &&
           file_rename(temporary, path);
}

static bool put_script(const char *path, const char *text)
{
    if (file_holds(path, bytes_of(text)) && access(path, X_OK) == 0)
        return true;
    const char *temporary = temporary_of(path);
    return file_write(temporary, bytes_of(text)) &&
           (chmod(temporary, 0755) == 0 || fail_system("cannot make %s executable", path)) &&
           file_rename(temporary, path);
}

// A script in /usr/local/bin may stand for an nvcc that lies anywhere.
static const char *toolkit_root(const char *nvcc)
{
    const char *root = path_folder(path_folder(nvcc));
    if (file_exists(path_join(path_folder(nvcc), "nvcc.profile")) ||
        file_exists(path_join(root, "include/cuda_runtime.h")))
        return root;
    const ProcessResult plan =
        process_run(LIST(nvcc, "--dryrun", "-dlink", "x.o"), NULL, OUTPUT_CAPTURE_BOTH);
    const StrList lines = list_split(plan.output, "\n");
    EACH (line, lines)
        if (str_starts(*line, "#$ _HERE_="))
            return path_folder(path_real(strchr(*line, '=') + 1));
    return root;
}

static bool is_cuda_tool(const char *name)
{
    const StrList prefixes = list_split(TOOL_PREFIXES, " ");
    EACH (prefix, prefixes)
        if (str_starts(name, *prefix))
            return true;
    return false;
}

// The folder comes first on PATH, where the python of /usr or of a conda environment would hide the user's.
static StrList programs_of(const char *root)
{
    const bool is_shared = str_among(root, "/ /usr /usr/local") || file_exists(path_join(root, "conda-meta"));
    const StrList names = folder_names(path_join(root, "bin"));
    StrList programs = {0};
    EACH (name, names)
        if (!is_shared || is_cuda_tool(*name))
            ADD(&programs, *name);
    return programs;
}

// Links each of `names` but `own`, and drops the links that an upgrade of the toolkit has left dangling.
static bool mirror(const char *folder, const char *original, StrList names, const char *own)
{
    if (!folder_make(folder))
        return false;
    const StrList present = folder_names(folder);
    EACH (name, present) {
        const char *path = path_join(folder, *name);
        if (**name != '.' && !file_exists(path) && !file_remove(path))
            return false;
    }
    EACH (name, names) {
        const char *target = path_join(original, *name);
        const bool is_wanted = **name != '.' && !str_among(*name, own) && file_exists(target);
        if (is_wanted && !put_link(path_join(folder, *name), target))
            return false;
    }
    return true;
}

// Meson reads the toolkit's version from this header, and its search enters no link to a folder.
static bool show_version(const char *folder, const char *root)
{
    const StrList targets = folder_names(path_join(root, "targets"));
    StrList headers = LIST(path_join(root, "include/" VERSION_HEADER));
    EACH (target, targets)
        ADD(&headers, str_format("%s/targets/%s/include/" VERSION_HEADER, root, *target));
    const char *link = path_join(folder, ".version/" VERSION_HEADER);
    EACH (header, headers)
        if (file_exists(*header))
            return folder_make(path_folder(link)) && put_link(link, *header);
    return true;
}

static bool fill(const char *folder, const char *nvcc, const char *wrapper)
{
    const char *root = toolkit_root(nvcc);
    // The script names a link, so that a move of cuninja does not look like a new compiler.
    const char *link = path_join(folder, WRAPPER_LINK);
    const char *script =
        template_fill(template_toolkit_nvcc, LIST("nvcc", shell_quote(nvcc), "wrapper", link));
    const char *makefile = template_fill(
        template_exec_makefile, LIST("folder", folder, "real", REAL_NVCC_LINK, "question", DEPS_ARGUMENT));
    const Bytes library = {intercept_start, (size_t)((uintptr_t)intercept_end - (uintptr_t)intercept_start)};
    return mirror(folder, root, folder_names(root), "bin " EXEC_MAKEFILE) &&
           mirror(path_join(folder, "bin"), path_join(root, "bin"), programs_of(root), "nvcc") &&
           show_version(folder, root) && put_link(link, wrapper) &&
           put_link(path_join(folder, REAL_NVCC_LINK), nvcc) &&
           file_update(path_join(folder, EXEC_MAKEFILE), bytes_of(makefile)) &&
           file_update(path_join(folder, INTERCEPT_LIBRARY_NAME), library) &&
           put_script(path_join(folder, "bin/nvcc"), script);
}

const char *toolkit_folder_for(const char *nvcc)
{
    const char *home = toolkit_folders_home();
    const char *wrapper = wrapper_program();
    if (!home || !wrapper)
        return NULL;
    nvcc = nvcc_at_home(nvcc);
    const char *folder = path_join(home, hash_name(nvcc));
    return fill(folder, nvcc, wrapper) ? folder : NULL;
}

const char *toolkit_folder_for_sccache(const char *sccache)
{
    const char *home = toolkit_folders_home();
    if (!home)
        return NULL;
    const char *folder = path_join(home, hash_name(sccache));
    const char *script =
        template_fill(template_sccache, LIST("toolkits", home, "sccache", shell_quote(sccache)));
    return put_script(path_join(folder, "sccache"), script) ? folder : NULL;
}
