#include "model/project/cmake_packages.h"

#include "base/arena.h"
#include "base/hash.h"
#include "model/project/cmake_usage.h"
#include "model/project/condition.h"

#include <string.h>
#include <strings.h>

#define NAME_PATTERN "^[A-Za-z0-9_][A-Za-z0-9_.+-]*$"
#define VERSION_PATTERN "[0-9]+(\\.[0-9]+){0,3}"
// In the scope's memory; no var's name has a space.
#define ENVIRONMENT_KEY "cmake environment"

struct CmakePackages {
    bool is_complete;
    CmakeQuery query;
    CmakeAnswer answer;
    Map single_answers; // CmakeAnswer by target
};

static const cJSON *entries_of(const Scope *scope)
{
    return json_get(scope->document->root, "cmake_packages");
}

static bool check_key(const Scope *scope, const cJSON *member, const char *what)
{
    if (str_matches(member->string, NAME_PATTERN) && !str_has_control(member->string))
        return true;
    fail("\"%s\" cannot name a %s", member->string, what);
    if (strstr(member->string, "::"))
        hint("name the package here, as find_package does, and its targets in \"libs\"");
    else
        hint("use letters, digits and _ . + -");
    return fail_place(document_key_place(scope->document, member));
}

static bool read_version(Scope *scope, const cJSON *value, const char **version)
{
    if (!value)
        return true;
    if (!expand_string(scope, value, version))
        return false;
    *version = str_trim(str_or(str_after(str_trim(*version), ">="), *version));
    return str_matches(*version, "^" VERSION_PATTERN "(\\.\\.\\.<?" VERSION_PATTERN ")?$") ||
           fail_at(scope->document, value, "\"version\" cannot be \"%s\"", *version) ||
           hint("write the oldest that will do, as in \"1.74\", or a range, as in \"1.74...<2\"");
}

static bool read_components(Scope *scope, const cJSON *list, StrList *components)
{
    StrList items = {0};
    if (!expand_list(scope, list, &items))
        return false;
    *components = list_split(list_join(items, " "), " ;,");
    EACH (component, *components)
        if (!str_matches(*component, NAME_PATTERN))
            return fail_at(scope->document, item_starting(list, *component), "\"%s\" cannot name a component",
                           *component) ||
                   hint("write the names that follow COMPONENTS in find_package");
    return true;
}

static bool read_search(Scope *scope, const cJSON *entry, CmakeQuery *query)
{
    CmakeSearch search = {.name = entry->string};
    bool holds = false;
    if (!check_key(scope, entry, "package") || !condition_holds(scope, json_get(entry, "if"), &holds))
        return false;
    if (!holds)
        return true;
    EACH_MEMBER (variable, json_get(entry, "variables")) {
        StrList items = {0};
        if (!check_key(scope, variable, "CMake variable") || !expand_items(scope, variable, &items))
            return false;
        ADD(&search.variables, variable->string, list_join(items, ";"));
    }
    if (!read_version(scope, json_get(entry, "version"), &search.version) ||
        !read_components(scope, json_get(entry, "components"), &search.components))
        return false;
    PUSH(&query->searches, search);
    return true;
}

static void hint_reasons(const CmakePackages *packages, const char *name)
{
    const StrList reasons = cmake_reasons(&packages->answer, name);
    EACH (reason, reasons)
        hint("%s: %s", name, *reason);
}

static bool check_found(Scope *scope, const CmakePackages *packages, const CmakeSearch *search)
{
    const cJSON *entry = json_get(entries_of(scope), search->name);
    bool is_optional = false;
    if (!expand_switch(scope, json_get(entry, "optional"), &is_optional))
        return false;
    if (is_optional || list_has(packages->answer.found, search->name))
        return true;
    fail("cmake cannot find the package %s", list_join(LIST(search->name, search->version), " "));
    hint_reasons(packages, search->name);
    hint("install its development package, or set CMAKE_PREFIX_PATH or %s_ROOT and run `cuninja gen`",
         search->name);
    hint("%s has what cmake printed", packages->answer.log);
    return fail_place(document_key_place(scope->document, entry));
}

static bool search(Scope *scope, CmakePackages *packages)
{
    CmakeQuery *query = &packages->query;
    EACH_MEMBER (entry, entries_of(scope))
        if (!read_search(scope, entry, query))
            return false;
    if (!query->searches.count)
        return true;
    // `cuninja gen` empties that memory. cmake may read any variable, so it is then asked again.
    query->is_forced = !json_get(scope->remembered, ENVIRONMENT_KEY);
    if (query->is_forced)
        json_set_strings(scope->remembered, ENVIRONMENT_KEY, cmake_environment());
    query->environment = json_strings(scope->remembered, ENVIRONMENT_KEY);
    query->toolchain = scope_outermost(scope)->toolchain;
    if (!cmake_ask(query, scope_probe(scope, "cmake/all"), &packages->answer))
        return fail_place(document_key_place(scope->document, entries_of(scope)));
    EACH (each, query->searches)
        if (!check_found(scope, packages, each))
            return false;
    return true;
}

// A check reads "defaults" in a copy of its scope, and the packages are the original's.
static Scope *owner_of(Scope *scope)
{
    return scope->original ? scope->original : scope;
}

bool cmake_packages_find(Scope *scope)
{
    if (scope->cmake)
        return true;
    scope->cmake = NEW(CmakePackages);
    scope->cmake->is_complete = search(scope, scope->cmake);
    return scope->cmake->is_complete;
}

static bool refuse_cycle(const Scope *scope, const cJSON *at)
{
    return fail_at(scope->document, at, "\"cmake_packages\" depends on this, and this on a package") ||
           hint("all packages are looked for at once; let their keys use only options and plain vars");
}

bool cmake_package_is_found(Scope *scope, const char *name, const cJSON *at, bool *is_found)
{
    scope = owner_of(scope);
    if (!cmake_packages_find(scope))
        return false;
    *is_found = list_has(scope->cmake->answer.found, name);
    return scope->cmake->is_complete || refuse_cycle(scope, at);
}

static bool refuse_target(const Scope *scope, const char *lib, const cJSON *at)
{
    const CmakePackages *packages = scope->cmake;
    const char *prefix = str_copy(lib, strcspn(lib, ":"));
    fail_at(scope->document, at, "no package in \"cmake_packages\" gives the target \"%s\"", lib);
    const bool is_listed = json_get(entries_of(scope), prefix);
    if (is_listed && !list_has(packages->answer.found, prefix)) {
        hint_reasons(packages, prefix);
        return hint("%s is not found, or its \"if\" leaves it out; use the target under \"when\": "
                    "[{\"if\": {\"found.%s\": true}, …}]",
                    prefix, prefix);
    }
    hint_nearest(packages->answer.targets, lib);
    if (is_listed)
        return hint("a part of a package may have to be among its \"components\"");
    return hint("add its package, as in \"cmake_packages\": {\"%s\": {}}",
                str_equal(prefix, "CUDA") ? "CUDAToolkit" : prefix);
}

static bool ask_for_target(Scope *scope, const char *lib, const CmakeAnswer **answer)
{
    CmakePackages *packages = scope->cmake;
    *answer = map_get(&packages->single_answers, lib);
    if (*answer)
        return true;
    CmakeAnswer *single = NEW(CmakeAnswer);
    CmakeQuery query = packages->query;
    query.only = lib;
    *answer = single;
    map_put(&packages->single_answers, lib, single);
    return cmake_ask(&query, scope_probe(scope, str_concat("cmake/", hash_name(lib))), single);
}

// One package may find another, so that of the target's own name comes first. NULL if none is known.
static const CmakeSearch *search_that_gives(const CmakePackages *packages, const char *lib)
{
    const char *prefix = str_copy(lib, strcspn(lib, ":"));
    EACH (each, packages->query.searches)
        if (strcasecmp(each->name, prefix) == 0 && list_has(packages->answer.found, each->name))
            return each;
    EACH (each, packages->query.searches)
        if (list_has(cmake_targets_after(&packages->answer, each->name), lib))
            return each;
    return NULL;
}

bool cmake_target_add(Scope *scope, const char *lib, const cJSON *at, Settings *settings, bool *is_target)
{
    scope = owner_of(scope);
    if (!cmake_packages_find(scope))
        return false;
    const CmakePackages *packages = scope->cmake;
    const CmakeAnswer *answer = &packages->answer;
    *is_target = (strstr(lib, "::") && !strchr(lib, '/')) || list_has(answer->targets, lib);
    if (!*is_target)
        return true;
    if (!packages->is_complete)
        return refuse_cycle(scope, at);
    CmakeUsage usage;
    if (!cmake_usage(answer, lib, &usage) && answer->found.count && !ask_for_target(scope, lib, &answer))
        return document_blame(scope->document, at);
    if (!cmake_usage(answer, lib, &usage))
        return refuse_target(scope, lib, at);
    ImportedTarget *import = NEW(ImportedTarget);
    *import = (ImportedTarget){lib, .search = search_that_gives(packages, lib)};
    const Part *outermost = scope_outermost(scope)->part;
    cmake_usage_add(&usage, answer, packages->query.toolchain, outermost, &import->brought);
    cmake_usage_add(&usage, answer, packages->query.toolchain, outermost, settings);
    PUSH(&settings->imports, import);
    return true;
}
