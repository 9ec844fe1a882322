// `cuninja init`, `import` and `schema`.
#include "adopt/import/import.h"
#include "adopt/import/source_scan.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/template.h"
#include "cli/options.h"
#include "model/project/keys.h"
#include "model/project/scope.h"

#include <stdio.h>
#include <string.h>

static StrList as_literals(StrList paths)
{
    StrList literals = {0};
    EACH (path, paths)
        ADD(&literals, as_literal(*path));
    return literals;
}

static cJSON *add_target(cJSON *description, const char *name, const char *type, StrList sources)
{
    cJSON *targets = json_section(description, "targets");
    while (json_get(targets, name) || layout_takes_name(name))
        name = str_concat(name, "_");
    cJSON *target = json_section(targets, name);
    json_set_string(target, "type", type);
    json_set_strings(target, "sources", as_literals(sources));
    return target;
}

static cJSON *describe(SourceScan found)
{
    cJSON *description = cJSON_Parse(
        template_fill(template_starter,
                      LIST("name", json_text(cJSON_CreateString(str_identifier(path_name(path_cwd())))))));
    cJSON *defaults = json_section(description, "defaults");
    if (found.includes.count)
        json_set_strings(defaults, "includes", as_literals(found.includes));
    if (found.libs.count)
        json_set_strings(defaults, "libs", found.libs);
    if (found.needs_rdc)
        cJSON_AddTrueToObject(defaults, "rdc");
    if (found.programs.count == 1) {
        list_extend(&found.programs, found.others);
        cJSON *target = add_target(description, "app", "executable", found.programs);
        if (source_seems_test(found.programs.items[0]))
            cJSON_AddTrueToObject(target, "test");
        return description;
    }
    if (found.others.count)
        add_target(description, "core", "static", found.others);
    EACH (path, found.programs) {
        const bool named_by_folder = str_equal(path_stem(*path), "main") && strchr(*path, '/');
        const char *name = named_by_folder ? path_name(path_folder(*path)) : path_stem(*path);
        cJSON *target = add_target(description, str_identifier(name), "executable", LIST(*path));
        if (found.others.count)
            json_set_strings(target, "deps", LIST("core"));
        if (source_seems_test(*path))
            cJSON_AddTrueToObject(target, "test");
    }
    return description;
}

bool command_init(const Options *options)
{
    const char *path = query_description(&options->query);
    if (!file_is_new(path))
        return false;
    if (!folder_enter(path_folder(path)))
        return false;
    const SourceScan found = scan_sources();
    EACH (what, found.left_out)
        note("left out %s", *what);
    if (!found.programs.count && !found.others.count)
        return fail("there is no%s CUDA, C++ or C source in or below %s",
                    found.left_out.count ? " other" : "", path_cwd()) ||
               hint("write one first, such as main.cu");
    if (!file_create(path_name(path), bytes_of(json_pretty(describe(found)))))
        return false;
    printf("wrote %s; `cuninja build` builds it\n", path);
    return true;
}

bool command_import(const Options *options)
{
    const char *path = query_description(&options->query);
    Calls calls = {0};
    if (!file_is_new(path) || !trace_build(options->operands, &calls))
        return false;
    Imported imported = import_calls(calls, path_real(path_folder(path)));
    if (!imported.products.count)
        return fail("the build compiled nothing, so there is nothing to import") ||
               hint("clean it first, or pass -B to make, so that it builds everything");
    if (!file_create(path, bytes_of(json_pretty(import_describe(&imported)))))
        return false;
    const StrList lost = list_unique(imported.lost);
    EACH (what, lost)
        note("not carried over: %s", *what);
    printf("wrote %s; `cuninja build` builds it\n", path);
    return true;
}

bool command_schema(const Options *options)
{
    (void)options;
    fputs(schema_text(), stdout);
    return true;
}
