#include "model/project/subprojects.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "model/project/condition.h"
#include "model/project/document.h"
#include "model/project/limits.h"

#define DESCRIPTION "cuninja.json"

typedef struct {
    Scope *outermost;
    const cJSON *given;
    Family *family;
    Map by_description; // Scope by real path
    Map entries;        // by prefix, the member of "projects" that first named it
    Scopes path;        // while looking for a cycle
    Map finished;       // prefixes
} Loader;

static bool find_description(Scope *scope, const cJSON *entry, const char **description)
{
    const cJSON *value = json_get(entry, "path");
    const char *written = NULL;
    if (!expand_string(scope, value, &written))
        return false;
    const char *path = part_path(scope->part, written);
    if (file_info(path).is_folder)
        path = path_join(path, DESCRIPTION);
    // Through the path as it is written, so that a link which is pointed elsewhere counts.
    ADD(&scope->watched, path);
    *description = path_join(path_real(path_folder(path)), path_name(path));
    if (!file_info(path).is_regular)
        return fail_at(scope->document, value, "there is no description at %s", path) ||
               hint("\"path\" names a folder with a " DESCRIPTION "; a git submodule must be checked out");
    if (str_has_control(*description) || path_below(*description, scope->layout->build))
        return fail_at(scope->document, value,
                       "a project cannot lie in the build folder, or have a control character in its path");
    return true;
}

static StrList option_names(const Document *document)
{
    StrList names = {0};
    EACH_MEMBER (option, json_get(document->root, "options"))
        ADD(&names, option->string);
    return names;
}

static bool read_option(Scope *scope, const cJSON *member, const Document *subproject, const char **value)
{
    const StrList names = option_names(subproject);
    if (!list_has(names, member->string))
        return fail("%s has no option \"%s\"", subproject->path, member->string) ||
               hint_nearest(names, member->string) || fail_place(document_key_place(scope->document, member));
    if (!expand_string(scope, member, value))
        return false;
    const cJSON *option = json_get(json_get(subproject->root, "options"), member->string);
    const StrList choices = option_choices(option);
    if (cJSON_IsBool(json_get(option, "default")))
        *value = as_switch(*value);
    return !choices.count || list_has(choices, *value) ||
           fail_at(scope->document, member, "the option \"%s\" cannot be \"%s\"", member->string, *value) ||
           hint("its choices are %s", list_join(choices, ", "));
}

static bool declare_subproject(const Loader *loader, Scope *scope, const cJSON *entry, Scope *subproject)
{
    cJSON *given = cJSON_CreateObject();
    EACH_MEMBER (member, json_get(entry, "options")) {
        const char *value = NULL;
        if (!read_option(scope, member, subproject->document, &value))
            return false;
        json_set_string(given, member->string, value);
    }
    EACH_MEMBER (define, loader->given)
        if (str_starts(define->string, subproject->part->prefix))
            json_set_string(given, str_after(define->string, subproject->part->prefix), define->valuestring);
    json_set_string(given, "pins", json_string(loader->given, "pins"));
    return scope_declare(subproject, given, (StrList){0});
}

static Scope *open_project(Loader *loader, Scope *scope, const cJSON *entry, const char *description)
{
    Scope *outermost = loader->outermost;
    if (loader->family->from_outside.count == MOST_PROJECTS) {
        fail_at(scope->document, entry, "there are more projects than the limit of %d", MOST_PROJECTS);
        return NULL;
    }
    Document *document = NEW(Document);
    Part *part = part_of_subproject(scope->part, entry->string, path_folder(description));
    const char *shown =
        path_join(path_folder(outermost->document->path), path_join(part->folder, path_name(description)));
    if (!document_read(description, shown, document) || !document_validate(document))
        return NULL;
    document_join(outermost->document, document);
    Scope *subproject = NEW(Scope);
    *subproject = (Scope){document,
                          outermost->layout,
                          json_section(outermost->remembered, part->prefix),
                          outermost->repeat_always,
                          .part = part,
                          .parent = scope,
                          .cuda = outermost->cuda};
    map_put(&loader->by_description, description, subproject);
    map_put(&loader->entries, part->prefix, entry);
    PUSH(&loader->family->from_outside, subproject);
    return declare_subproject(loader, scope, entry, subproject) ? subproject : NULL;
}

// It is built once, so with one set of options.
static bool check_agreement(const Loader *loader, Scope *scope, const cJSON *entry, const Scope *subproject)
{
    EACH_MEMBER (member, json_get(entry, "options")) {
        const char *value = NULL;
        if (!read_option(scope, member, subproject->document, &value))
            return false;
        const char *chosen = json_string(subproject->options, member->string);
        const char *full_name = str_concat(subproject->part->prefix, member->string);
        if (str_equal(value, chosen) || json_get(loader->given, full_name) || !subproject->parent)
            continue;
        return fail_at(scope->document, member, "%s is built once, and its option \"%s\" is \"%s\" already",
                       subproject->document->path, member->string, chosen) ||
               hint("it is also a subproject at %s; give both the same value, or decide with -D %s=VALUE",
                    place_text(document_key_place(scope->document,
                                                  map_get(&loader->entries, subproject->part->prefix))),
                    full_name);
    }
    return true;
}

static bool add_subproject(Loader *loader, Scope *scope, const cJSON *entry)
{
    if (!str_matches(entry->string, "^[A-Za-z0-9_][A-Za-z0-9_.-]*$"))
        return fail("\"%s\" cannot name a project", entry->string) ||
               hint("use letters, digits, _ . and -") ||
               fail_place(document_key_place(scope->document, entry));
    bool holds = false;
    const char *description = NULL;
    if (!condition_holds(scope, json_get(entry, "if"), &holds) ||
        (holds && !find_description(scope, entry, &description)))
        return false;
    if (!holds)
        return true;
    Scope *subproject = map_get(&loader->by_description, description);
    if (subproject && !check_agreement(loader, scope, entry, subproject))
        return false;
    if (!subproject)
        subproject = open_project(loader, scope, entry, description);
    map_put(&scope->subprojects, entry->string, subproject);
    return subproject;
}

static bool refuse_cycle(const Loader *loader, const cJSON *entry, const Scope *again)
{
    StrList paths = {0};
    EACH (scope, loader->path)
        if (paths.count || *scope == again)
            ADD(&paths, (*scope)->document->path);
    return fail_at(again->document, json_get(entry, "path"), "the subprojects form a cycle: %s -> %s",
                   list_join(paths, " -> "), again->document->path) ||
           hint("move what they share into a project of its own");
}

static bool sort(Loader *loader, Scope *scope)
{
    PUSH(&loader->path, scope);
    EACH_MEMBER (entry, json_get(scope->document->root, "projects")) {
        Scope *subproject = map_get(&scope->subprojects, entry->string);
        if (!subproject || map_get(&loader->finished, subproject->part->prefix))
            continue;
        EACH (open, loader->path)
            if (*open == subproject)
                return refuse_cycle(loader, entry, subproject);
        if (!sort(loader, subproject))
            return false;
    }
    loader->path.count--;
    map_add(&loader->finished, scope->part->prefix);
    PUSH(&loader->family->from_inside, scope);
    return true;
}

static bool check_defines(const Loader *loader, StrList fresh)
{
    StrList known = {0};
    EACH (scope, loader->family->from_outside) {
        const StrList names = option_names((*scope)->document);
        EACH (name, names)
            ADD(&known, str_concat((*scope)->part->prefix, *name));
    }
    EACH (name, fresh)
        if (option_is_of_project(*name) && json_get(loader->given, *name) && !list_has(known, *name))
            return fail("-D %s: no subproject of %s has such an option", *name,
                        loader->outermost->document->path) ||
                   hint_nearest(known, *name);
    return true;
}

bool add_subprojects(Scope *outermost, const cJSON *given, StrList fresh, Family *family)
{
    Loader loader = {outermost, given, .family = family};
    PUSH(&family->from_outside, outermost);
    map_put(&loader.by_description, path_join(outermost->layout->root, path_name(outermost->document->path)),
            outermost);
    // Level by level, so that each project gets its shortest name.
    for (size_t i = 0; i < family->from_outside.count; i++) {
        Scope *scope = family->from_outside.items[i];
        EACH_MEMBER (entry, json_get(scope->document->root, "projects"))
            if (!add_subproject(&loader, scope, entry))
                return false;
    }
    return sort(&loader, outermost) && check_defines(&loader, fresh);
}
