#include "model/project/cmake_usage.h"

#include "base/path.h"
#include "model/project/compile_flags.h"
#include "model/project/link_mode.h"
#include "model/toolchain/nvcc_args.h"

#include <string.h>

typedef struct {
    const CmakeUsage *usage;
    const CmakeAnswer *answer;
    const Toolchain *toolchain;
    const Part *outermost;
    Settings *settings;
} Translation;

static const char *header_folder(const char *word)
{
    return str_or(str_after(word, "-isystem"), str_after(word, "-I"));
}

// Every compile and link has these already, and an item of "lib_dirs" would get onto the run path.
static bool is_toolkits(const Toolchain *toolchain, const char *folder)
{
    if (!folder || *folder != '/')
        return false;
    folder = path_real(folder);
    return list_has(toolchain->include_folders, folder) || list_has(toolchain->lib_folders, folder) ||
           list_has(toolchain->stub_folders, folder);
}

// Whether it is a define or a header folder that all languages get.
static bool is_for_all(const CmakeUsage *usage, const char *word)
{
    const char *value = str_or(header_folder(word), str_after(word, "-D"));
    return value && *value && list_has(usage->cxx, word) && (!usage->has_c || list_has(usage->c, word)) &&
           (!usage->has_cuda || list_has(usage->cuda, word));
}

static void add_for_all(const Translation *translation, const char *word)
{
    StrList *lists = translation->settings->lists;
    const char *folder = header_folder(word);
    if (!folder)
        ADD(&lists[DEFINES], str_after(word, "-D"));
    else if (!is_toolkits(translation->toolchain, folder))
        list_add_unique(&lists[str_starts(word, "-I") ? INCLUDES : SYSTEM_INCLUDES],
                        part_path(translation->outermost, folder));
}

// Those of one language that no setting stands for.
static StrList own_flags(const Translation *translation, StrList words)
{
    StrList flags = {0};
    EACH (word, words) {
        if (str_matches(*word, "^-std=(c|gnu)\\+\\+")) {
            const unsigned rank = standard_rank(*word);
            const LeastStandard least = {rank, rank > standard_rank(translation->answer->default_standard)};
            if (rank > translation->settings->least_std.rank)
                translation->settings->least_std = least;
        } else if (!is_for_all(translation->usage, *word) &&
                   !is_toolkits(translation->toolchain, header_folder(*word))) {
            ADD(&flags, *word);
        }
    }
    return flags;
}

// CMake has nvcc pass the flags that it does not know to the host compiler.
static void add_cuda_flags(const Translation *translation, StrList flags)
{
    StrList *lists = translation->settings->lists;
    EACH (flag, flags)
        if (str_starts(*flag, "-isystem/"))
            *flag = str_concat("-isystem=", header_folder(*flag));
    NvccArgs args = {0};
    nvcc_args_parse(flags, &args, &(StrList){0});
    EACH (arg, args) {
        const bool is_hosts = arg->role == NVCC_INPUT || !nvcc_arg_is_known(arg);
        if (arg->role == NVCC_RDC && str_equal(arg->value, "true"))
            translation->settings->rdc = SWITCH_ON;
        else
            list_extend(&lists[is_hosts ? HOST_FLAGS : NVCC_FLAGS], arg->words);
    }
}

static void add_compile_flags(const Translation *translation)
{
    const CmakeUsage *usage = translation->usage;
    StrList *lists = translation->settings->lists;
    EACH (word, usage->cxx)
        if (is_for_all(usage, *word))
            add_for_all(translation, *word);
    const StrList cxx = own_flags(translation, usage->cxx);
    const StrList cuda = own_flags(translation, usage->cuda);
    list_extend(&lists[C_FLAGS], own_flags(translation, usage->c));
    list_extend(&lists[CXX_FLAGS], cxx);
    // The host half of a CUDA source is C++. Without -fopenmp, say, its loops would quietly stay serial.
    if (cuda.count)
        add_cuda_flags(translation, cuda);
    else
        list_extend(&lists[HOST_FLAGS], cxx);
}

// As an item of "libs".
static const char *library_item(const Translation *translation, const char *path)
{
    // The loader searches these by itself, so they stay off the run path.
    const bool is_systems = list_has(translation->answer->implicit_folders, path_folder(path)) &&
                            (str_starts(path, "/usr/lib") || str_starts(path, "/lib"));
    if (is_systems && strstr(path_name(path), ".so"))
        return str_concat(":", path_name(path));
    return lib_path(translation->outermost, path);
}

static void add_link_item(const Translation *translation, const LinkItem *item)
{
    Settings *settings = translation->settings;
    const char *text = list_join(item->words, "");
    const bool is_file = item->kind == LINK_FILE && *text == '/';
    const char *name = is_file ? path_name(text) : text;
    // Each link ends with one runtime.
    if (str_equal(name, "cudart") || str_starts(name, "libcudart.so"))
        settings->cudart = CUDART_SHARED;
    else if (str_among(name, "cudart_static libcudart_static.a cudadevrt libcudadevrt.a") ||
             is_toolkits(translation->toolchain, str_after(text, "-L")))
        return;
    else if (is_file)
        list_extend(&settings->lists[LIBS], link_mode_enclose(item->mode, library_item(translation, text)));
    else if (item->kind == LINK_LIBRARY)
        list_extend(&settings->lists[LIBS], link_mode_enclose(item->mode, text));
    else if (str_starts(text, "-L/"))
        list_add_unique(&settings->lists[LIB_DIRS], part_path(translation->outermost, str_after(text, "-L")));
    else
        list_extend(&settings->lists[LINK_FLAGS], item->words);
}

void cmake_usage_add(const CmakeUsage *usage, const CmakeAnswer *answer, const Toolchain *toolchain,
                     const Part *outermost, Settings *settings)
{
    const Translation translation = {usage, answer, toolchain, outermost, settings};
    add_compile_flags(&translation);
    const LinkItems line = link_items_of(usage->link);
    EACH (item, line.items)
        add_link_item(&translation, item);
}
