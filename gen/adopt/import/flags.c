#include "adopt/import/flags.h"

#include "adopt/import/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "formats/host_flags.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/nvcc_syntax.h"

#include <assert.h>
#include <string.h>

// A host compiler's command line, in the roles of nvcc's.
static NvccArgs host_args_parse(StrList words)
{
    static const NvccRole roles[HOST_ROLE_COUNT] = {[HOST_INPUT] = NVCC_INPUT,
                                                    [HOST_OUTPUT] = NVCC_OUTPUT,
                                                    [HOST_LANGUAGE] = NVCC_LANGUAGE,
                                                    [HOST_STD] = NVCC_STD,
                                                    [HOST_COMPILE] = NVCC_COMPILE,
                                                    [HOST_SHARED] = NVCC_SHARED,
                                                    [HOST_OTHER_MODE] = NVCC_UNSPLIT_MODE,
                                                    [HOST_DEFINE] = NVCC_DEFINE,
                                                    [HOST_UNDEFINE] = NVCC_DEFINE,
                                                    [HOST_INCLUDE] = NVCC_INCLUDE,
                                                    [HOST_SYSTEM_INCLUDE] = NVCC_SYSTEM_INCLUDE,
                                                    [HOST_LIBRARY] = NVCC_LIBRARY,
                                                    [HOST_LIBRARY_FOLDER] = NVCC_LIBRARY_FOLDER,
                                                    [HOST_DEPS] = NVCC_DEPS,
                                                    [HOST_DEPFILE] = NVCC_DEPS,
                                                    [HOST_DEP_OPTION] = NVCC_DEPS,
                                                    [HOST_RESPONSE_FILE] = NVCC_INPUT};
    static_assert(NVCC_OTHER == 0, "the role of all the rest");
    NvccArgs args = {0};
    const HostFlags flags = host_flags_parse(words);
    EACH (flag, flags)
        PUSH(&args, {roles[flag->role], flag->role == HOST_RESPONSE_FILE ? flag->words.items[0] : flag->value,
                     flag->words});
    return args;
}

static StrList with_response_files(StrList words)
{
    StrList expanded = {0};
    EACH (word, words) {
        Bytes text;
        const bool is_expanded =
            **word == '@' && file_read(*word + 1, &text) && shell_split(text.data, NULL, &expanded);
        if (!is_expanded)
            ADD(&expanded, *word);
    }
    return expanded;
}

const char *import_path(const Imported *imported, const char *path)
{
    const char *absolute = path_join(path_cwd(), path);
    if (*path == '/')
        return path_local(imported->root, absolute);
    return path_relative(absolute, imported->root);
}

const char *import_program(const Imported *imported, const char *program)
{
    if (strchr(program, '/'))
        return import_path(imported, program);
    return program;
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

// nvcc and the host compilers mean the same by these. False for any other role.
static bool add_common(const Imported *imported, NvccRole role, const char *value, CallFlags *flags)
{
    if (role == NVCC_INCLUDE)
        add_folder(imported, &flags->any, "includes", value);
    else if (role == NVCC_SYSTEM_INCLUDE)
        add_folder(imported, &flags->any, "system_includes", value);
    else if (role == NVCC_LIBRARY_FOLDER)
        add_folder(imported, &flags->link, "lib_dirs", value);
    else if (role == NVCC_STD && str_starts(value, "c++"))
        add(&flags->any, "std", value);
    else
        return false;
    return true;
}

static void add_host_flag(const Imported *imported, StrList words, const char *key, ImportedFlags *compile,
                          LinkItems *line)
{
    const HostFlag flag = host_flag(words.items[0]);
    const bool names_headers = flag.role == HOST_FORCED_HEADER || host_role_is_header_folder(flag.role);
    if (words.count == 2 && names_headers && file_exists(words.items[1]))
        words.items[1] = import_path(imported, words.items[1]);
    if (flag.traits & (HOST_ONLY_LINKS | HOST_ALSO_LINKS))
        link_items_add(line, words);
    if (!(flag.traits & HOST_ONLY_LINKS))
        PUSH(compile, {key, words});
}

static void read_host_args(const Imported *imported, NvccArgs args, const char *key, ImportedFlags *compile,
                           CallFlags *flags)
{
    EACH (arg, args) {
        if (arg->role == NVCC_DEFINE)
            macros_add(&flags->macros, list_join(arg->words, ""));
        else if (arg->role == NVCC_INPUT || arg->role == NVCC_LIBRARY)
            link_items_add(&flags->line, arg->words);
        else if (!add_common(imported, arg->role, arg->value, flags) &&
                 (arg->role == NVCC_OTHER || arg->role == NVCC_STD))
            add_host_flag(imported, list_copy(arg->words), key, compile, &flags->line);
    }
}

static void add_macros(CallFlags *flags)
{
    EACH (macro, flags->macros) {
        if (macro->is_undefined) {
            PUSH(&flags->cuda, {"host_flags", macro_flags(*macro)});
            PUSH(&flags->host, {"cxx_flags", macro_flags(*macro)});
        } else {
            add(&flags->any, "defines", macro->definition);
        }
    }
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

static const char *arch_spelling(Arch arch)
{
    if (!arch.real)
        return str_concat(arch.number, "-virtual");
    if (!arch.ptx)
        return str_concat(arch.number, "-real");
    return arch.number;
}

static void read_archs(Imported *imported, NvccArgs args, CallFlags *flags)
{
    Archs archs = {0};
    StrList spellings = {0};
    const NvccArg *arch = nvcc_args_find(args, NVCC_ARCH);
    EACH (arg, args) {
        const char *from = arch ? arch->value : "";
        if (arg->role != NVCC_GENCODE && arg->role != NVCC_CODE)
            continue;
        const StrList parts = list_split(arg->value, ",[]\"\\=");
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
        ADD(&spellings, arch_spelling(*each));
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

// nvcc hands a few of these on when it compiles plain C++, too.
static void read_other_nvcc_arg(const Imported *imported, const NvccArg *arg, CallFlags *flags)
{
    const char *flag = arg->words.items[0];
    if (str_among(flag, "-include --pre-include") && file_exists(arg->value)) {
        const StrList words = LIST("-include", import_path(imported, arg->value));
        PUSH(&flags->cuda, {"nvcc_flags", words});
        PUSH(&flags->host, {"cxx_flags", words});
        return;
    }
    if (str_starts(flag, "-U") || str_starts(flag, "--undefine-macro")) {
        const StrList names = nvcc_value_items(*arg->value ? arg->value : flag + strlen("-U"));
        EACH (name, names)
            macros_add(&flags->macros, str_concat("-U", *name));
        return;
    }
    PUSH(&flags->cuda, {"nvcc_flags", arg->words});
    const bool is_level = str_starts(flag, "-O") && !str_starts(flag, "-Of");
    const bool reaches_host = is_level || str_among(flag, "-g -w -pg");
    if (reaches_host && *arg->value)
        add(&flags->host, "cxx_flags", str_concat(str_copy(flag, 2), arg->value));
    else if (reaches_host)
        PUSH(&flags->host, {"cxx_flags", arg->words});
}

static void read_nvcc_arg(Imported *imported, const NvccArg *arg, CallFlags *flags)
{
    const StrList items = nvcc_value_items(arg->value);
    const StrList passed = passed_words(arg->value);
    switch (arg->role) {
    case NVCC_DEFINE:
        EACH (item, items)
            macros_add(&flags->macros,
                       str_concat("-D", str_replace(str_replace(*item, "\\$", "$"), "\\\\", "\\")));
        break;
    case NVCC_HOST_FLAGS:
        read_host_args(imported, host_args_parse(passed), "host_flags", &flags->cuda, flags);
        read_host_args(imported, host_args_parse(passed), "cxx_flags", &flags->host, &(CallFlags){0});
        break;
    case NVCC_PTXAS_FLAGS:
        PUSH(&flags->cuda, {"ptxas_flags", passed});
        break;
    case NVCC_NVLINK_FLAGS:
        PUSH(&flags->link, {"nvlink_flags", passed});
        break;
    case NVCC_LINKER_FLAGS:
        link_items_add(&flags->line, LIST(str_concat("-Wl,", list_join(passed, ","))));
        break;
    case NVCC_INPUT:
        link_items_add(&flags->line, arg->words);
        break;
    case NVCC_LIBRARY:
        EACH (item, items)
            link_items_add(&flags->line, LIST("-l", *item));
        break;
    case NVCC_LTO:
        add(&flags->cuda, "lto", "true");
        break;
    case NVCC_CUDART:
        add(&flags->link, "cudart", arg->value);
        break;
    case NVCC_CCBIN:
        imported->cxx = import_program(imported, arg->value);
        break;
    case NVCC_OTHER:
        read_other_nvcc_arg(imported, arg, flags);
        break;
    default:
        EACH (item, items)
            add_common(imported, arg->role, *item, flags);
    }
}

// Whatever the order of its arguments, nvcc hands them to the host compiler in this one.
typedef enum { TURN_HOST_FLAGS, TURN_OTHERS, TURN_LINKER_FLAGS, TURN_LIBRARIES, TURN_COUNT } FlagOrder;

static FlagOrder turn_of(NvccRole role)
{
    switch (role) {
    case NVCC_HOST_FLAGS:
        return TURN_HOST_FLAGS;
    case NVCC_LINKER_FLAGS:
        return TURN_LINKER_FLAGS;
    case NVCC_LIBRARY:
        return TURN_LIBRARIES;
    default:
        return TURN_OTHERS;
    }
}

static void read_nvcc_args(Imported *imported, NvccArgs args, CallFlags *flags)
{
    read_archs(imported, args, flags);
    if (flags->invocation.relocatable)
        add(&flags->cuda, "rdc", "true");
    for (FlagOrder turn = 0; turn < TURN_COUNT; turn++)
        EACH (arg, args)
            if (turn_of(arg->role) == turn)
                read_nvcc_arg(imported, arg, flags);
}

// They are searched after the folders of the command line.
static void add_search_paths(const Imported *imported, const Call *call, CallFlags *flags)
{
    const struct {
        const char *variable;
        ImportedFlags *flags;
        const char *key;
    } paths[] = {{"CPATH", &flags->any, "includes"},
                 {"C_INCLUDE_PATH", &flags->c, "system_includes"},
                 {"CPLUS_INCLUDE_PATH", &flags->not_c, "system_includes"},
                 {"LIBRARY_PATH", &flags->link, "lib_dirs"}};
    for (size_t i = 0; i < COUNT(paths); i++) {
        const StrList folders = call_search_path(call, paths[i].variable);
        EACH (folder, folders)
            add_folder(imported, paths[i].flags, paths[i].key, *folder);
    }
}

bool call_flags(Imported *imported, const Call *call, CallFlags *flags)
{
    NvccArgs args = {0};
    *flags = (CallFlags){0};
    if (call->kind != CALL_NVCC) {
        args = host_args_parse(with_response_files(call_arguments(call)));
    } else if (!nvcc_args_parse(call_arguments(call), &args, &(StrList){0})) {
        ADD(&imported->lost, str_concat("a call whose options file is gone: ", shell_join(call->argv)));
        return false;
    }
    flags->invocation = invocation_read(args);
    if (flags->invocation.mode == NVCC_UNSPLIT_MODE || !flags->invocation.inputs.count)
        return false;
    if (call->kind == CALL_NVCC)
        read_nvcc_args(imported, args, flags);
    else
        read_host_args(imported, args, "cxx_flags", &flags->host, flags);
    add_macros(flags);
    add_search_paths(imported, call, flags);
    call_note_variables(imported, call);
    return true;
}
