#include "model/toolchain/env_flags.h"

#include "base/diag.h"
#include "base/program.h"
#include "base/shell.h"
#include "formats/host_flags.h"
#include "model/toolchain/nvcc_args.h"

static const char *define_name(const char *variable)
{
    return str_concat(ENV_FLAGS_PREFIX, variable);
}

void env_flags_take(cJSON *defines)
{
    const StrList variables = list_split(ENV_FLAGS_VARIABLES, " ");
    EACH (variable, variables)
        json_set_string(defines, define_name(*variable), environment_get(*variable));
}

void env_flags_note_ignored(const cJSON *defines)
{
    const StrList variables = list_split(ENV_FLAGS_VARIABLES, " ");
    EACH (variable, variables) {
        const char *value = environment_get(*variable);
        if (value && !str_equal(value, json_string(defines, define_name(*variable))))
            note("only a new build folder takes %s; -D %s=\"$%s\" gives this one the present value",
                 *variable, define_name(*variable), *variable);
    }
}

static bool blame(const char *variable)
{
    return hint("it comes from %s; -D %s=FLAGS replaces that", variable, define_name(variable));
}

static bool read_words(const cJSON *defines, const char *variable, StrList *words)
{
    const char *text = str_or(json_string(defines, define_name(variable)), "");
    if (!shell_split(text, NULL, words))
        return fail("a quote is left open in: %s", text) || blame(variable);
    EACH (word, *words)
        if (!**word || str_has_control(*word))
            return fail("the flag %s is empty, or holds a control character",
                        json_text(cJSON_CreateString(*word))) ||
                   blame(variable);
    return true;
}

// A last -I without its folder, as from -I$UNSET, would take the next argument for one.
static bool read_host_flags(const cJSON *defines, const char *variable, StrList *words)
{
    if (!read_words(defines, variable, words))
        return false;
    const HostFlags flags = host_flags_parse(*words);
    if (flags.count && LAST(flags).words.count == 1 && host_flag(LAST(*words)).awaits_value)
        return fail("a value must follow %s", LAST(*words)) || blame(variable);
    return true;
}

static bool read_nvcc_flags(const cJSON *defines, StrList *flags, StrList *files_read)
{
    StrList words = {0};
    NvccArgs args = {0};
    if (!read_words(defines, "CUDAFLAGS", &words))
        return false;
    if (!nvcc_args_parse(words, &args, files_read))
        return blame("CUDAFLAGS");
    EACH (arg, args) {
        if (arg->role == NVCC_CCBIN)
            return fail("\"%s\" cannot stand among the flags", arg->words.items[0]) ||
                   hint("name the host compiler with CXX or -D tools.cxx=PATH") || blame("CUDAFLAGS");
        if (arg->role == NVCC_OUTPUT || nvcc_option_is_mode(arg->role))
            return fail("\"%s\" cannot stand among the flags", arg->words.items[0]) ||
                   hint("each target's \"type\" and \"output\" say what is made") || blame("CUDAFLAGS");
    }
    *flags = nvcc_args_for_plan(args);
    return true;
}

bool env_flags_read(const cJSON *defines, EnvFlags *flags, StrList *files_read)
{
    StrList c = {0};
    StrList cxx = {0};
    StrList link = {0};
    *flags = (EnvFlags){0};
    if (!read_host_flags(defines, "CPPFLAGS", &flags->cuda_host) || !read_host_flags(defines, "CFLAGS", &c) ||
        !read_host_flags(defines, "CXXFLAGS", &cxx) || !read_host_flags(defines, "LDFLAGS", &link) ||
        !read_nvcc_flags(defines, &flags->cuda, files_read))
        return false;
    flags->c = list_copy(flags->cuda_host);
    flags->cxx = list_copy(flags->cuda_host);
    list_extend(&flags->c, c);
    list_extend(&flags->cxx, cxx);
    // The C++ compiler links C objects too, and may not know C's other flags.
    EACH (flag, c)
        if (host_flag(*flag).traits & HOST_ALSO_LINKS)
            ADD(&flags->link, *flag);
    list_extend(&flags->link, cxx);
    list_extend(&flags->link, link);
    return true;
}
