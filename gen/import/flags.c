#include "import/flags.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "toolchain/archs.h"
#include "toolchain/nvcc_syntax.h"

#include <string.h>

#define IMPLIED_LIBS "cudadevrt cudart_static rt pthread dl stdc++ m"
#define VALUED_HOST_FLAGS                                                                                    \
    "-o -x -D -U -I -isystem -iquote -idirafter -include -imacros -l -L -MF -MT -MQ -Xlinker -Xassembler "   \
    "-Xpreprocessor -u -T -z --param"

static NvccRole host_role(const char *flag)
{
    static const struct {
        const char *flags;
        NvccRole role;
    } roles[] = {{"-o", NVCC_OUTPUT},
                 {"-x", NVCC_LANGUAGE},
                 {"-c", NVCC_COMPILE},
                 {"-shared", NVCC_SHARED},
                 {"-D", NVCC_DEFINE},
                 {"-I", NVCC_INCLUDE},
                 {"-isystem", NVCC_SYSTEM_INCLUDE},
                 {"-l", NVCC_LIBRARY},
                 {"-L", NVCC_LIBRARY_FOLDER},
                 {"-std=", NVCC_STD},
                 {"-MD -MMD -MP -MF -MT -MQ", NVCC_DEPS},
                 {"-E -S -M -MM -r -fsyntax-only", NVCC_UNSPLIT_MODE}};
    for (size_t i = 0; i < COUNT(roles); i++)
        if (str_among(flag, roles[i].flags))
            return roles[i].role;
    return *flag == '-' ? NVCC_OTHER : NVCC_INPUT;
}

// A host compiler's command line, in the roles of nvcc's.
static NvccArgs host_args_parse(StrList words)
{
    NvccArgs args = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (str_among(word, VALUED_HOST_FLAGS) && i + 1 < words.count) {
            PUSH(&args, {host_role(word), words.items[i + 1], LIST(word, words.items[i + 1])});
            i++;
            continue;
        }
        size_t name_size = strlen(word);
        const StrList joined = LIST("-isystem", "-std=", "-MF", "-MT", "-D", "-I", "-l", "-L", "-o", "-x");
        EACH (prefix, joined)
            name_size = str_starts(word, *prefix) ? strlen(*prefix) : name_size;
        PUSH(&args,
             {host_role(str_copy(word, name_size)), *word == '-' ? word + name_size : word, LIST(word)});
    }
    return args;
}

static StrList with_response_files(StrList words)
{
    StrList expanded = {0};
    EACH (word, words)
        if (**word != '@' || !file_text(*word + 1) || !shell_split(file_text(*word + 1), NULL, &expanded))
            ADD(&expanded, *word);
    return expanded;
}

const char *import_path(const Imported *imported, const char *path)
{
    const char *absolute = path_join(path_cwd(), path);
    return *path == '/' ? path_local(imported->root, absolute) : path_relative(absolute, imported->root);
}

static void add(ImportedFlags *flags, const char *key, const char *value)
{
    PUSH(flags, {key, LIST(value)});
}

static void add_folder(const Imported *imported, ImportedFlags *flags, const char *key, const char *folder)
{
    // cuninja adds the toolkit's folders itself.
    const StrList marks = LIST("cuda_runtime.h", "libcudart_static.a", "../libcudart_static.a");
    EACH (mark, marks)
        if (file_exists(str_format("%s/%s", folder, *mark)))
            return;
    add(flags, key, import_path(imported, folder));
}

static void add_library(ImportedFlags *link, const char *name)
{
    if (str_equal(name, "cudart"))
        add(link, "cudart", "shared");
    else if (!str_among(name, IMPLIED_LIBS))
        add(link, "libs", name);
}

// nvcc and the host compilers mean the same by these. False for any other role.
static bool add_common(const Imported *imported, NvccRole role, const char *value, CallFlags *flags)
{
    if (role == NVCC_DEFINE)
        add(&flags->any, "defines", value);
    else if (role == NVCC_INCLUDE || role == NVCC_SYSTEM_INCLUDE)
        add_folder(imported, &flags->any, role == NVCC_INCLUDE ? "includes" : "system_includes", value);
    else if (role == NVCC_LIBRARY_FOLDER)
        add_folder(imported, &flags->link, "lib_dirs", value);
    else if (role == NVCC_LIBRARY)
        add_library(&flags->link, value);
    else if (role == NVCC_STD && str_starts(value, "c++"))
        add(&flags->any, "std", value);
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
                           CallFlags *flags)
{
    EACH (arg, args)
        if (!add_common(imported, arg->role, arg->value, flags) &&
            (arg->role == NVCC_OTHER || arg->role == NVCC_STD))
            add_host_flag(imported, list_copy(arg->words), key, compile, &flags->link);
}

static void add_code(Imported *imported, const char *from, const char *code, Archs *archs, CallFlags *flags)
{
    const char *number = arch_number(code);
    if (strchr(from, '_') && !str_equal(arch_number(from), number))
        ADD(&imported->lost,
            str_format("%s is made from its own virtual architecture, not from %s", code, from));
    if (str_starts(code, "lto_"))
        add(&flags->cuda, "lto", "true");
    archs_merge(archs, (Arch){number, !str_starts(code, "compute_"), str_starts(code, "compute_")});
}

static void read_archs(Imported *imported, NvccArgs args, CallFlags *flags)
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
                add_code(imported, from, parts.items[i], &archs, flags);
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
        PUSH(&flags->cuda, {"archs", spellings});
}

// The words that nvcc's shell makes of an -X option's value.
static StrList passed_words(const char *value)
{
    StrList words = {0};
    shell_split(list_join(nvcc_value_items(str_replace(value, "\"", "")), " "), NULL, &words);
    return words;
}

static void read_nvcc_arg(Imported *imported, const NvccArg *arg, CallFlags *flags)
{
    const char *flag = arg->words.items[0];
    const StrList items = nvcc_value_items(arg->value);
    const StrList passed = passed_words(arg->value);
    bool common = false;
    EACH (item, items)
        common = add_common(
            imported, arg->role,
            arg->role == NVCC_DEFINE ? str_replace(str_replace(*item, "\\$", "$"), "\\\\", "\\") : *item,
            flags);
    if (arg->role == NVCC_HOST_FLAGS) {
        read_host_args(imported, host_args_parse(passed), "host_flags", &flags->cuda, flags);
        read_host_args(imported, host_args_parse(passed), "cxx_flags", &flags->host, &(CallFlags){0});
    } else if (arg->role == NVCC_PTXAS_FLAGS || arg->role == NVCC_NVLINK_FLAGS) {
        PUSH(arg->role == NVCC_PTXAS_FLAGS ? &flags->cuda : &flags->link,
             {arg->role == NVCC_PTXAS_FLAGS ? "ptxas_flags" : "nvlink_flags", passed});
    } else if (arg->role == NVCC_LINKER_FLAGS) {
        add(&flags->link, "link_flags", str_concat("-Wl,", list_join(passed, ",")));
    } else if (arg->role == NVCC_LTO || arg->role == NVCC_CUDART) {
        add(arg->role == NVCC_LTO ? &flags->cuda : &flags->link, arg->role == NVCC_LTO ? "lto" : "cudart",
            *arg->value ? arg->value : "true");
    } else if (arg->role == NVCC_CCBIN) {
        imported->cxx = strchr(arg->value, '/') ? import_path(imported, arg->value) : arg->value;
    } else if (arg->role == NVCC_OTHER && !common) {
        const bool is_include = str_among(flag, "-include --pre-include") && file_exists(arg->value);
        PUSH(&flags->cuda,
             {"nvcc_flags", is_include ? LIST("-include", import_path(imported, arg->value)) : arg->words});
        if (is_include || (str_starts(flag, "-O") && !str_starts(flag, "-Of")) || str_starts(flag, "-U") ||
            str_among(flag, "-g -w -pg"))
            PUSH(&flags->host,
                 {"cxx_flags", *arg->value && !is_include ? LIST(str_concat(str_copy(flag, 2), arg->value))
                                                          : LAST(flags->cuda).words});
    }
}

bool call_flags(Imported *imported, const Call *call, CallFlags *flags)
{
    NvccArgs args = {0};
    *flags = (CallFlags){0};
    if (call->kind != CALL_NVCC) {
        args = host_args_parse(with_response_files(list_tail(call->argv, 1)));
        read_host_args(imported, args, "cxx_flags", &flags->host, flags);
    } else if (!nvcc_args_parse(list_tail(call->argv, 1), &args, &(StrList){0})) {
        ADD(&imported->lost, str_concat("a call whose options file is gone: ", shell_join(call->argv)));
        return false;
    }
    flags->invocation = invocation_read(args);
    if (flags->invocation.mode == NVCC_UNSPLIT_MODE || !flags->invocation.inputs.count)
        return false;
    if (call->kind != CALL_NVCC)
        return true;
    read_archs(imported, args, flags);
    if (flags->invocation.relocatable)
        add(&flags->cuda, "rdc", "true");
    EACH (arg, args)
        read_nvcc_arg(imported, arg, flags);
    return true;
}
