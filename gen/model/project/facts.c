#include "model/project/facts.h"

#include "model/project/checks.h"
#include "model/project/cmake_packages.h"
#include "model/project/python.h"

static const char *switch_text(bool on)
{
    return on ? "true" : "false";
}

static bool find_tool(Scope *scope, const char *key, const cJSON *at, const char **value)
{
    const Toolchain *toolchain = scope->toolchain;
    if (str_equal(key, "python"))
        return python_interpreter(scope, at, value);
    if (str_equal(key, "remote"))
        *value = switch_text(toolchain->launcher_is_remote);
    for (size_t i = 0; i < PROGRAM_COUNT; i++)
        if (str_equal(key, program_keys[i]))
            *value = toolchain->programs[i];
    if (!*value && str_equal(key, "ptxas"))
        *value = toolkit_program(toolchain->bin_path, key);
    if (!*value && str_equal(key, "launcher"))
        *value = "";
    return *value || fail_at(scope->document, at, "cannot find a program for tools.%s", key) ||
           hint("name one with -D tools.%s=PATH", key);
}

bool fact_find(Scope *scope, const char *name, const cJSON *at, const char **value)
{
    if (str_starts(name, "tools."))
        return find_tool(scope_outermost(scope), str_after(name, "tools."), at, value);
    bool holds = false;
    bool ok = true;
    if (str_starts(name, "found."))
        ok = cmake_package_is_found(scope, str_after(name, "found."), at, &holds);
    else if (!scope->original)
        ok = check_evaluate(scope, json_get(json_get(scope->document->root, "vars"), name), &holds);
    *value = switch_text(holds);
    return ok;
}
