#include "adopt/import/environment.h"

#include "base/program.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/planner.h"
#include "rules/fresh/reads.h"

#include <string.h>

#define CARRIED_VARIABLES                                                                                    \
    "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH"

// NULL if it is unset or empty.
static const char *call_variable(const Call *call, const char *name)
{
    const char *start = str_concat(name, "=");
    EACH (setting, call->environment) {
        const char *value = str_after(*setting, start);
        if (value && *value)
            return value;
    }
    return NULL;
}

static StrList flags_in(const char *text)
{
    StrList words = {0};
    // nvcc would have refused an open quote.
    nvcc_split_variable(str_or(text, ""), &words);
    return words;
}

// A Makefile's += keeps the flags that the variable came with.
static StrList exported_flags(const Call *call, const char *variable)
{
    const StrList all = flags_in(call_variable(call, variable));
    const StrList inherited = flags_in(environment_get(variable));
    for (size_t start = 0; start + inherited.count <= all.count && inherited.count; start++) {
        if (!list_equal(list_from(all.items + start, inherited.count), inherited))
            continue;
        StrList own = list_from(all.items, start);
        list_extend(&own, list_tail(all, start + inherited.count));
        return own;
    }
    return all;
}

StrList call_arguments(const Call *call)
{
    if (call->kind != CALL_NVCC)
        return list_tail(call->argv, 1);
    StrList words = {0};
    const char *compiler = call_variable(call, "NVCC_CCBIN");
    if (compiler && !str_equal(compiler, environment_get("NVCC_CCBIN")))
        ADD(&words, "-ccbin", compiler);
    list_extend(&words, exported_flags(call, "NVCC_PREPEND_FLAGS"));
    list_extend(&words, list_tail(call->argv, 1));
    list_extend(&words, exported_flags(call, "NVCC_APPEND_FLAGS"));
    return words;
}

// An empty item stands for the working folder.
static StrList folders_in(const char *text)
{
    StrList folders = {0};
    while (text) {
        const size_t size = strcspn(text, ":");
        ADD(&folders, size ? str_copy(text, size) : ".");
        text = text[size] ? text + size + 1 : NULL;
    }
    return folders;
}

StrList call_search_path(const Call *call, const char *variable)
{
    const StrList all = folders_in(call_variable(call, variable));
    const StrList inherited = folders_in(environment_get(variable));
    StrList own = {0};
    EACH (folder, all)
        if (**folder != '/' || !list_has(inherited, *folder))
            ADD(&own, *folder);
    return own;
}

static void note_variable(Imported *imported, const Call *call, const char *name)
{
    const char *value = call_variable(call, name);
    const char *inherited = environment_get(name);
    const bool is_kept = inherited && value && strstr(value, inherited);
    // Inherited search paths are part of the machine, as its compilers are; flags are part of the build.
    if (is_kept && str_ends(name, "_FLAGS"))
        list_add_unique(&imported->lost, str_format("%s=%s from your environment, where cuninja reads it too",
                                                    name, inherited));
    if (inherited && !is_kept)
        list_add_unique(&imported->lost,
                        str_format("that the build overrides the %s of your environment", name));
    if (value && !str_equal(value, inherited) && !str_among(name, CARRIED_VARIABLES))
        list_add_unique(&imported->lost, str_format("%s=%s, which the build exports", name, value));
}

void call_note_variables(Imported *imported, const Call *call)
{
    StrList names = list_split(COMPILER_VARIABLES " " LINKER_VARIABLES, " ");
    if (call->kind == CALL_NVCC)
        list_extend(&names, list_split(CARRIED_VARIABLES " " NVCC_FLAG_VARIABLES, " "));
    EACH (name, names)
        note_variable(imported, call, *name);
    const char *program = call->argv.items[0];
    const char *search = call_variable(call, "PATH");
    if (str_equal(search, environment_get("PATH")))
        return;
    const char *found = program_find(program, search);
    if (found && !str_equal(found, program_on_path(program)))
        list_add_unique(&imported->lost,
                        str_format("the PATH that the build exports, on which %s is %s; name it in \"tools\"",
                                   program, found));
}
