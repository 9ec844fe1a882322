#include "adopt/import/starter.h"

#include "base/file.h"
#include "base/path.h"
#include "base/template.h"
#include "model/project/scope.h"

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

cJSON *starter_description(SourceScan found)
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
