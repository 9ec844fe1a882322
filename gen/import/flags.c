#include "import/flags.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "import/host_args.h"
#include "toolchain/archs.h"
#include "toolchain/nvcc_syntax.h"

#include <string.h>

#define IMPLIED_LIBS "cudadevrt cudart_static rt pthread dl stdc++ m"

const char *import_path(const Imported *imported, const char *path)
{
    const char *absolute = path_join(path_cwd(), path);
    return *path == '/' ? path_local(imported->root, absolute) : path_relative(absolute, imported->root);
}

static void add(ImportedFlags *facts, const char *key, const char *value)
{
    PUSH(facts, {key, LIST(value)});
}

static void add_folder(const Imported *imported, ImportedFlags *facts, const char *key, const char *folder)
{
    // cuninja adds the toolkit's folders itself.
    const StrList marks = LIST("cuda_runtime.h", "libcudart_static.a", "../libcudart_static.a");
    EACH (mark, marks)
        if (file_exists(str_format("%s/%s", folder, *mark)))
            return;
    add(facts, key, import_path(imported, folder));
}

static void add_library(ImportedFlags *link, const char *name)
{
    if (str_equal(name, "cudart"))
        add(link, "cudart", "shared");
    else if (!str_among(name, IMPLIED_LIBS))
        add(link, "libs", name);
}

// nvcc and the host compilers mean the same by these. False for any other role.
static bool add_common(const Imported *imported, NvccRole role, const char *value, CallFlags *facts)
{
    if (role == NVCC_DEFINE)
        add(&facts->any, "defines", value);
    else if (role == NVCC_INCLUDE || role == NVCC_SYSTEM_INCLUDE)
        add_folder(imported, &facts->any, role == NVCC_INCLUDE ? "includes" : "system_includes", value);
    else if (role == NVCC_LIBRARY_FOLDER)
        add_folder(imported, &facts->link, "lib_dirs", value);
    else if (role == NVCC_LIBRARY)
        add_library(&facts->link, value);
    else if (role == NVCC_STD && str_starts(value, "c++"))
        add(&facts->any, "std", value);
    else
        return false;
    return true;
}

static void add_host_flag(const Imported *imported, StrList words, const char *key, ImportedFlags *compile,
                          ImportedFlags *link)
{
    const char *flag = words.items[0];
    if (words.count == 2 && str_among(flag, "-include -imacros -iquote -idirafter") &&
        file_exists(words.items[1]))
        words.items[1] = import_path(imported, words.items[1]);
    const bool only_links = str_starts(flag, "-Wl,") || str_starts(flag, "-static") ||
                            str_starts(flag, "-fuse-ld") ||
                            str_among(flag, "-Xlinker -rdynamic -pie -no-pie -s -u -T -z");
    const bool also_links = str_starts(flag, "-fopenmp") || str_starts(flag, "-fsanitize") ||
                            str_starts(flag, "-flto") || str_starts(flag, "-fprofile") ||
                            str_among(flag, "-pthread -pg --coverage -ffast-math -Ofast");
    if (only_links || also_links)
        PUSH(link, {"link_flags", words});
    if (!only_links)
        PUSH(compile, {key, words});
}

static void read_host_args(const Imported *imported, NvccArgs args, const char *key, ImportedFlags *compile,
                           CallFlags *facts)
{
    EACH (arg, args)
        if (!add_common(imported, arg->role, arg->value, facts) &&
            (arg->role == NVCC_OTHER || arg->role == NVCC_STD))
            add_host_flag(imported, list_copy(arg->words), key, compile, &facts->link);
}

static void add_code(Imported *imported, const char *from, const char *code, Archs *archs, CallFlags *facts)
{
    const char *number = arch_number(code);
    if (strchr(from, '_') && !str_equal(arch_number(from), number))
        ADD(&imported->lost,
            str_format("%s is made from its own virtual architecture, not from %s", code, from));
    if (str_starts(code, "lto_"))
        add(&facts->cuda, "lto", "true");
    archs_merge(archs, (Arch){number, !str_starts(code, "compute_"), str_starts(code, "compute_")});
}

static void read_archs(Imported *imported, NvccArgs args, CallFlags *facts)
{
    Archs archs = {0};
    StrList spellings = {0};
    const NvccArg *arch = nvcc_args_find(args, NVCC_ARCH);
    EACH (arg, args) {
        const char *from = arch ? arch->value : "";
        const StrList parts = arg->role == NVCC_GENCODE || arg->role == NVCC_CODE
                                  ? list_split(arg->value, ",[]\"\\=")
                                  : (StrList){0};
        for (size_t i = 0; i < parts.count; i++) {
            if (str_equal(parts.items[i], "arch") && i + 1 < parts.count)
                from = parts.items[++i];
            else if (!str_equal(parts.items[i], "code"))
                add_code(imported, from, parts.items[i], &archs, facts);
        }
    }
    if (arch && !strchr(arch->value, '_'))
        ADD(&spellings, arch->value);
    else if (arch && !nvcc_args_find(args, NVCC_CODE))
        archs_merge(&archs, (Arch){arch_number(arch->value), str_starts(arch->value, "sm_"), true});
    EACH (each, archs)
        ADD(&spellings, each->real && each->ptx
                            ? each->number
                            : str_concat(each->number, each->real ? "-real" : "-virtual"));
    if (spellings.count)
        PUSH(&facts->cuda, {"archs", spellings});
}

// The words that nvcc's shell makes of an -X option's value.
static StrList passed_words(const char *value)
{
    StrList words = {0};
    shell_split(list_join(nvcc_value_items(str_replace(value, "\"", "")), " "), NULL, &words);
    return words;
}

static void read_nvcc_arg(Imported *imported, const NvccArg *arg, CallFlags *facts)
{
    const char *flag = arg->words.items[0];
    const StrList items = nvcc_value_items(arg->value);
    const StrList passed = passed_words(arg->value);
    bool common = false;
    EACH (item, items)
        common = add_common(
            imported, arg->role,
            arg->role == NVCC_DEFINE ? str_replace(str_replace(*item, "\\$", "$"), "\\\\", "\\") : *item,
            facts);
    if (arg->role == NVCC_HOST_FLAGS) {
        read_host_args(imported, host_args_parse(passed), "host_flags", &facts->cuda, facts);
        read_host_args(imported, host_args_parse(passed), "cxx_flags", &facts->host, &(CallFlags){0});
    } else if (arg->role == NVCC_PTXAS_FLAGS || arg->role == NVCC_NVLINK_FLAGS) {
        PUSH(arg->role == NVCC_PTXAS_FLAGS ? &facts->cuda : &facts->link,
             {arg->role == NVCC_PTXAS_FLAGS ? "ptxas_flags" : "nvlink_flags", passed});
    } else if (arg->role == NVCC_LINKER_FLAGS) {
        add(&facts->link, "link_flags", str_concat("-Wl,", list_join(passed, ",")));
    } else if (arg->role == NVCC_LTO || arg->role == NVCC_CUDART) {
        add(arg->role == NVCC_LTO ? &facts->cuda : &facts->link, arg->role == NVCC_LTO ? "lto" : "cudart",
            *arg->value ? arg->value : "true");
    } else if (arg->role == NVCC_CCBIN) {
        imported->cxx = strchr(arg->value, '/') ? import_path(imported, arg->value) : arg->value;
    } else if (arg->role == NVCC_OTHER && !common) {
        const bool is_include = str_among(flag, "-include --pre-include") && file_exists(arg->value);
        PUSH(&facts->cuda,
             {"nvcc_flags", is_include ? LIST("-include", import_path(imported, arg->value)) : arg->words});
        if (is_include || (str_starts(flag, "-O") && !str_starts(flag, "-Of")) || str_starts(flag, "-U") ||
            str_among(flag, "-g -w -pg"))
            PUSH(&facts->host,
                 {"cxx_flags", *arg->value && !is_include ? LIST(str_concat(str_copy(flag, 2), arg->value))
                                                          : LAST(facts->cuda).words});
    }
}

bool call_flags(Imported *imported, const Call *call, CallFlags *facts)
{
    NvccArgs args = {0};
    *facts = (CallFlags){0};
    if (call->kind != CALL_NVCC) {
        args = host_args_parse(with_response_files(list_tail(call->argv, 1)));
        read_host_args(imported, args, "cxx_flags", &facts->host, facts);
    } else if (!nvcc_args_parse(list_tail(call->argv, 1), &args, &(StrList){0})) {
        ADD(&imported->lost, str_concat("a call whose options file is gone: ", shell_join(call->argv)));
        return false;
    }
    facts->invocation = invocation_read(args);
    if (facts->invocation.mode == NVCC_UNSPLIT_MODE || !facts->invocation.inputs.count)
        return false;
    if (call->kind != CALL_NVCC)
        return true;
    read_archs(imported, args, facts);
    if (facts->invocation.relocatable)
        add(&facts->cuda, "rdc", "true");
    EACH (arg, args)
        read_nvcc_arg(imported, arg, facts);
    return true;
}
