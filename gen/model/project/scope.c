#include "model/project/scope.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "model/project/files.h"

#include <string.h>

#define RESERVED_NAMES "archs pins cuda root build file stem"

static StrList *boxed(StrList values)
{
    return memcpy(NEW(StrList), &values, sizeof values);
}

bool scope_check_name(const Scope *scope, const cJSON *member)
{
    const char *name = member->string;
    if (str_among(name, RESERVED_NAMES))
        fail("\"%s\" is a built-in name", name);
    else if (!*name || !str_equal(str_identifier(name), str_replace(name, "-", "_")))
        fail("\"%s\" cannot name an option or a var, which takes letters, digits, _ and -", name);
    else if (map_get(&scope->values, name))
        fail("\"%s\" names both an option and a var", name);
    else
        return true;
    return hint("choose another name") || fail_place(document_key_place(scope->document, member));
}

const char *value_text(const cJSON *value)
{
    if (value->valuestring)
        return value->valuestring;
    return json_text(value);
}

const char *as_switch(const char *value)
{
    if (str_among(value, "true on ON yes 1"))
        return "true";
    if (str_among(value, "false off OFF no 0"))
        return "false";
    return value;
}

StrList option_choices(const cJSON *option)
{
    StrList choices = {0};
    if (cJSON_IsBool(json_get(option, "default")))
        ADD(&choices, "true", "false");
    EACH_MEMBER (choice, json_get(option, "choices"))
        ADD(&choices, value_text(choice));
    return list_unique(choices);
}

static bool declare_option(Scope *scope, const cJSON *option, const char *given)
{
    const cJSON *standard = json_get(option, "default");
    const StrList choices = option_choices(option);
    const char *value = str_or(given, value_text(standard));
    if (cJSON_IsBool(standard))
        value = as_switch(value);
    if (choices.count && !list_has(choices, value)) {
        fail_at(scope->document, standard, "the option \"%s\" cannot be \"%s\"", option->string, value);
        const char *way_back = "";
        if (given)
            way_back = str_format("; -U %s%s goes back to the default", scope->part->prefix, option->string);
        return hint("its choices are %s%s", list_join(choices, ", "), way_back);
    }
    map_put(&scope->values, option->string, boxed(LIST(value)));
    json_set_string(scope->options, option->string, value);
    return true;
}

Scope *scope_outermost(Scope *scope)
{
    if (scope->original)
        scope = scope->original;
    return scope->parent ? scope_outermost(scope->parent) : scope;
}

Probe scope_probe(Scope *scope, const char *name)
{
    Scope *outermost = scope_outermost(scope);
    StrList parts = list_split(PROBE_VARIABLES " LIBRARY_PATH", " ");
    EACH (variable, parts)
        *variable = str_or(environment_get(*variable), "");
    ADD(&parts, outermost->toolchain->version, outermost->toolchain->probe.fingerprint);
    outermost->has_probes = true;
    const char *own =
        str_format("probes/%s%s", str_replace(scope->part->prefix, ":", PROJECT_ENDING "/"), name);
    return (Probe){path_join(scope->layout->root, layout_in_state(scope->layout, own)), hash_list(parts),
                   .watched = &scope->watched};
}

bool option_is_of_project(const char *name)
{
    return strchr(name, ':');
}

bool scope_declare(Scope *scope, const cJSON *given, StrList fresh)
{
    const cJSON *options = json_get(scope->document->root, "options");
    if (!scope->part)
        scope->part = part_outermost(scope->layout);
    scope->options = cJSON_CreateObject();
    scope->globber = project_globber(&scope->watched);
    scope->given = given;
    EACH_MEMBER (option, options)
        if (!scope_check_name(scope, option) ||
            !declare_option(scope, option, json_string(given, option->string)))
            return false;
    EACH_MEMBER (var, json_get(scope->document->root, "vars"))
        if (!scope_check_name(scope, var))
            return false;
    StrList known = member_names(options);
    ADD(&known, "archs", "pins", "tools.nvcc", "tools.cc", "tools.cxx", "tools.ptxas", "tools.launcher",
        "tools.python", "tools.remote");
    const StrList variables = list_split(ENV_FLAGS_VARIABLES, " ");
    EACH (variable, variables)
        ADD(&known, str_concat(ENV_FLAGS_PREFIX, *variable));
    EACH (name, fresh)
        if (json_get(given, *name) && !list_has(known, *name) && !option_is_of_project(*name))
            return fail("-D %s: %s has no such option", *name, scope->document->path) ||
                   hint_nearest(known, *name);
    const char *pins = as_switch(str_or(json_string(given, "pins"), "true"));
    if (!str_among(pins, "true false"))
        return fail("-D pins takes true or false, not \"%s\"", pins);
    map_put(&scope->values, "pins", boxed(LIST(pins)));
    map_put(&scope->values, "root", boxed(LIST(scope->part->layout.root)));
    map_put(&scope->values, "build", boxed(LIST(scope->part->layout.build)));
    return true;
}
