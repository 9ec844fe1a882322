#include "model/project/limits.h"
#include "model/project/scope.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/shell.h"
#include "model/project/files.h"
#include "model/project/keys.h"

#include <string.h>

// Text up to a variable, and that variable's values; the last piece of a string has none.
typedef struct {
    const char *text;
    const StrList *values;
} StringSegment;

typedef VEC(StringSegment) StringSegments;

const cJSON *item_starting(const cJSON *list, const char *text)
{
    EACH_MEMBER (item, list)
        if (str_starts(value_text(item), text))
            return item;
    return list;
}

const char *as_literal(const char *text)
{
    return str_replace(text, "${", "$${");
}

static bool split_pieces(Scope *scope, const cJSON *value, StringSegments *pieces)
{
    const char *rest = value_text(value);
    for (const char *open = strstr(rest, "${"); open; open = strstr(rest, "${")) {
        if (open > rest && open[-1] == '$') {
            PUSH(pieces, {str_concat(str_copy(rest, (size_t)(open - rest)), "{"), NULL});
            rest = open + 2;
            continue;
        }
        const char *close = strchr(open, '}');
        if (!close)
            return fail_at(scope->document, value, "this ${ has no }") || hint("write $${ for a literal ${");
        const char *name = str_copy(open + 2, (size_t)(close - open - 2));
        const StrList *values = NULL;
        if (!scope_lookup(scope, name, value, &values))
            return false;
        if (!values)
            return scope_refuse_name(scope, name, document_place(scope->document, value)) ||
                   hint("write $${ for a literal ${");
        PUSH(pieces, {str_copy(rest, (size_t)(open - rest)), values});
        rest = close + 1;
    }
    PUSH(pieces, {rest, NULL});
    return true;
}

static bool spend(Scope *scope, const cJSON *value, size_t size)
{
    enum { COST_OF_AN_ITEM = 32 };
    scope->expanded_size += size + COST_OF_AN_ITEM;
    return scope->expanded_size <= (size_t)MOST_EXPANDED_MIB * MIB ||
           fail_at(scope->document, value, "variables expand to more than the limit of %d MiB",
                   MOST_EXPANDED_MIB);
}

static bool combine(Scope *scope, const cJSON *value, StringSegment piece, StrList *results)
{
    StrList endings = LIST("");
    if (piece.values)
        endings = *piece.values;
    StrList combined = {0};
    EACH (start, *results) {
        EACH (ending, endings) {
            if (!spend(scope, value, strlen(*start) + strlen(piece.text) + strlen(*ending)))
                return false;
            PUSH(&combined, str_format("%s%s%s", *start, piece.text, *ending));
        }
    }
    *results = combined;
    return true;
}

bool expand_items(Scope *scope, const cJSON *value, StrList *items)
{
    StringSegments pieces = {0};
    if (!split_pieces(scope, value, &pieces))
        return false;
    StrList results = LIST(value_text(value));
    if (pieces.count > 1) {
        results = LIST("");
        EACH (piece, pieces)
            if (!combine(scope, value, *piece, &results))
                return false;
    }
    EACH (result, results)
        if (str_has_control(*result))
            return fail_at(scope->document, value,
                           "a build rule cannot carry the line break or control character in %s",
                           json_text(cJSON_CreateString(*result))) ||
                   hint("remove it; \"split\": true makes a list of a command's lines");
    list_extend(items, results);
    return true;
}

bool expand_string(Scope *scope, const cJSON *value, const char **text)
{
    StrList items = {0};
    if (!expand_items(scope, value, &items))
        return false;
    if (items.count != 1)
        return fail_at(scope->document, value, "this must be one string, but a list var makes %zu of it",
                       items.count);
    *text = items.items[0];
    return true;
}

bool expand_text(Scope *scope, const cJSON *value, const char **text)
{
    StringSegments pieces = {0};
    if (!split_pieces(scope, value, &pieces))
        return false;
    Buffer joined = {0};
    EACH (piece, pieces) {
        const char *values = piece->values ? list_join(*piece->values, " ") : "";
        if (!spend(scope, value, strlen(values)))
            return false;
        buffer_format(&joined, "%s%s", piece->text, values);
    }
    *text = buffer_text(&joined);
    return true;
}

bool expand_list(Scope *scope, const cJSON *list, StrList *items)
{
    EACH_MEMBER (value, list) {
        StrList expanded = {0};
        if (!*value_text(value))
            return fail_at(scope->document, value, "this string is empty") || hint("remove it");
        if (!expand_items(scope, value, &expanded))
            return false;
        EACH (item, expanded)
            if (**item)
                ADD(items, *item);
    }
    return true;
}

bool expand_choice(Scope *scope, const cJSON *value, const char *choices, size_t *position)
{
    const char *text = NULL;
    if (!expand_string(scope, value, &text))
        return false;
    const StrList known = list_split(choices, " ");
    *position = list_find(known, text);
    return *position < known.count ||
           fail_at(scope->document, value, "\"%s\" cannot be \"%s\"", value->string, text) ||
           hint_nearest(known, text);
}

bool expand_version(Scope *scope, const cJSON *value, const char **version)
{
    if (!expand_string(scope, value, version))
        return false;
    return str_matches(*version, "^[0-9]+(\\.[0-9]+){0,3}$") ||
           fail_at(scope->document, value, "\"%s\" cannot be \"%s\"", value->string, *version) ||
           hint("write up to four numbers with dots between them, as in \"1.4.0\"");
}

bool expand_switch(Scope *scope, const cJSON *value, bool *on)
{
    size_t position = 0;
    const bool ok = !value || expand_choice(scope, value, "false true", &position);
    *on = position == 1;
    return ok;
}

static char quote_after(const char *text, char quote)
{
    for (; *text; text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
    }
    return quote;
}

// For a shell: each value is quoted as the place where it stands requires.
static bool expand_command(Scope *scope, const cJSON *value, const char **command)
{
    StringSegments pieces = {0};
    if (!split_pieces(scope, value, &pieces))
        return false;
    Buffer line = {0};
    char quote = '\0';
    EACH (piece, pieces) {
        buffer_add(&line, piece->text);
        quote = quote_after(piece->text, quote);
        if (!piece->values)
            continue;
        const char *words = quote ? list_join(*piece->values, " ") : shell_join(*piece->values);
        if (!spend(scope, value, strlen(words)))
            return false;
        if (quote == '"')
            buffer_add_escaped(&line, words, "$`\"\\", '\\');
        else if (quote)
            buffer_add(&line, str_replace(words, "'", "'\\''"));
        else
            buffer_add(&line, words);
    }
    *command = buffer_text(&line);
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

// The names with a dot, which no option or var can have.
static StrList built_in_names(const Scope *scope)
{
    StrList names = LIST("project.name", "project.version");
    for (size_t i = 0; i < description_key_count; i++)
        if (description_keys[i].sections & IN_TOOLS)
            ADD(&names, str_concat("tools.", description_keys[i].name));
    EACH_MEMBER (package, json_get(scope->document->root, "cmake_packages"))
        ADD(&names, str_concat("found.", package->string));
    return names;
}

static bool evaluate_project_key(Scope *scope, const char *key, const cJSON *at, StrList *values)
{
    const cJSON *value = json_get(scope->document->root, key);
    if (value)
        return expand_items(scope, value, values);
    if (str_equal(key, "name"))
        ADD(values, scope->part->name);
    return values->count || fail_at(scope->document, at, "the description has no \"%s\"", key) ||
           hint("add it at the top level, as in \"version\": \"1.4.0\"");
}

static bool evaluate_fact(Scope *scope, const char *name, const cJSON *at, StrList *values)
{
    FactFinder *find = scope_outermost(scope)->find_fact;
    if (!find)
        return fail_at(scope->document, at, "\"%s\" is not known until the tools are chosen", name) ||
               hint("\"tools\" can use options, and vars that need no compiler");
    const char *value = NULL;
    const bool ok = find(scope, name, at, &value);
    ADD(values, value);
    return ok;
}

// `var` is NULL for a built-in name.
static bool evaluate(Scope *scope, const char *name, const cJSON *var, const cJSON *at, StrList *values)
{
    if (str_starts(name, "project."))
        return evaluate_project_key(scope, str_after(name, "project."), at, values);
    if (!var || var_is_check(var))
        return evaluate_fact(scope, name, at, values);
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
    if (var ? member_is_ignored(var) : !list_has(built_in_names(scope), name))
        return true;
    if (scope->depth == MOST_VARIABLE_DEPTH)
        return fail_at(scope->document, at, "vars are nested deeper than the limit of %d",
                       MOST_VARIABLE_DEPTH);
    StrList *evaluated = NEW(StrList);
    const Map locals = scope->locals;
    map_put(&scope->values, name, &being_evaluated);
    scope->locals = (Map){0};
    scope->depth++;
    const bool ok = evaluate(scope, name, var, at, evaluated);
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
    if (strchr(name, '.'))
        known = built_in_names(scope);
    for (size_t i = 0; i < scope->locals.capacity; i++)
        ADD(&known, scope->locals.slots[i].key);
    fail("there is no option or var \"%s\"", name);
    fail_place(place);
    if (str_starts(name, "found."))
        hint("found.NAME tells of a package in \"cmake_packages\"");
    if (str_among(name, "file stem"))
        return hint("it exists only in a target with \"foreach\"");
    return hint_nearest(known, name);
}
