#include "model/project/scope.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "model/project/files.h"
#include "model/project/limits.h"

#include <string.h>

#define RESERVED_NAMES "archs pins cuda root build file stem"

static StrList *boxed(StrList values)
{
    return memcpy(NEW(StrList), &values, sizeof values);
}

static StrList member_names(const cJSON *object)
{
    StrList names = {0};
    EACH_MEMBER (member, object)
        ADD(&names, member->string);
    return names;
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
    return scope->taker ? scope_outermost(scope->taker) : scope;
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
    scope->python = json_string(given, "tools.python");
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

static bool command_signature(Scope *scope, const cJSON *var, const char *command, const char **signature)
{
    StrList patterns = {0};
    if (!expand_list(scope, json_get(var, "inputs"), &patterns))
        return false;
    // The command runs in the root, and may print a path or write into the build folder.
    StrList parts = LIST(command, scope->part->layout.root, scope->part->layout.build);
    EACH (pattern, patterns) {
        const char *path = part_path(scope->part, *pattern);
        StrList paths = LIST(path);
        if (glob_is_pattern(path))
            paths = glob_search(&scope->globber, path);
        EACH (input, paths) {
            glob_watch(*input, &scope->watched);
            ADD(&parts, *input, file_signature(*input));
        }
    }
    *signature = hash_list(parts);
    return true;
}

static bool run_command_var(Scope *scope, const cJSON *var, StrList *values)
{
    const char *command = NULL;
    const char *signature = NULL;
    if (!expand_command(scope, json_get(var, "command"), &command) ||
        !command_signature(scope, var, command, &signature))
        return false;
    const bool always = json_bool(var, "always");
    if (always)
        scope->has_always = true;
    cJSON *record = json_section(scope->remembered, var->string);
    if ((always && scope->repeat_always) || !str_equal(json_string(record, "signature"), signature)) {
        if (part_is_subproject(scope->part) && !folder_make(scope->part->build))
            return false;
        const ProcessResult result =
            process_run(LIST("/bin/sh", "-c", command), scope->part->folder, OUTPUT_CAPTURE_STDOUT);
        if (result.status)
            return fail_at(scope->document, json_get(var, "command"),
                           "the command of the var \"%s\" failed with status %d", var->string,
                           result.status) ||
                   hint("it ran in %s: %s", scope->part->layout.root, command);
        // The command may have made files.
        scope->globber = project_globber(&scope->watched);
        json_set_string(record, "signature", signature);
        json_set_string(record, "output",
                        str_copy(result.output, strlen(result.output) - str_ends(result.output, "\n")));
    }
    const char *output = json_string(record, "output");
    if (json_bool(var, "split"))
        *values = list_split(str_or(output, ""), " \t\r\n");
    else
        *values = LIST(output);
    return true;
}

static bool evaluate_var(Scope *scope, const cJSON *var, StrList *values)
{
    if (cJSON_IsObject(var))
        return run_command_var(scope, var, values);
    if (cJSON_IsArray(var))
        return expand_list(scope, var, values);
    return expand_items(scope, var, values);
}

// A var is worked out when it is first used, so a command under a false condition never runs.
bool scope_lookup(Scope *scope, const char *name, const cJSON *at, const StrList **values)
{
    static const StrList being_evaluated;
    *values = map_get(&scope->locals, name);
    if (*values)
        return true;
    *values = map_get(&scope->values, name);
    if (*values == &being_evaluated)
        return fail_at(scope->document, at, "the var \"%s\" is defined by itself", name) ||
               hint("break the cycle");
    if (*values)
        return true;
    const cJSON *var = json_get(json_get(scope->document->root, "vars"), name);
    if (!var || member_is_ignored(var))
        return true;
    if (scope->depth == MOST_VARIABLE_DEPTH)
        return fail_at(scope->document, at, "vars are nested deeper than the limit of %d",
                       MOST_VARIABLE_DEPTH);
    StrList *evaluated = NEW(StrList);
    const Map locals = scope->locals;
    map_put(&scope->values, name, &being_evaluated);
    scope->locals = (Map){0};
    scope->depth++;
    const bool ok = evaluate_var(scope, var, evaluated);
    scope->depth--;
    scope->locals = locals;
    map_put(&scope->values, name, evaluated);
    *values = evaluated;
    return ok;
}

bool scope_refuse_name(const Scope *scope, const char *name, Place place)
{
    StrList known = member_names(json_get(scope->document->root, "options"));
    list_extend(&known, member_names(json_get(scope->document->root, "vars")));
    ADD(&known, "root", "build");
    for (size_t i = 0; i < scope->locals.capacity; i++)
        ADD(&known, scope->locals.slots[i].key);
    fail("there is no option or var \"%s\"", name);
    fail_place(place);
    if (str_among(name, "file stem"))
        return hint("it exists only in a target with \"foreach\"");
    return hint_nearest(known, name);
}
