#include "rules/package/plan.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"

const char *install_plan_path(const Layout *layout)
{
    return layout_in_state(layout, "install");
}

bool install_plan_write(const Layout *layout, const InstallPlan *plan)
{
    if (!plan->entries.count)
        return file_remove(install_plan_path(layout));
    cJSON *object = cJSON_CreateObject();
    json_set_strings(object, "needs", plan->needs);
    json_set_strings(object, "obstacles", plan->obstacles);
    cJSON *list = cJSON_AddArrayToObject(object, "entries");
    EACH (entry, plan->entries) {
        cJSON *item = json_append_object(list);
        cJSON_AddNumberToObject(item, "kind", entry->kind);
        json_set_string(item, "from", entry->from);
        json_set_string(item, "to", entry->to);
        json_set_strings(item, "excluded", entry->excluded);
        json_set_strings(item, "searched", entry->searched);
    }
    return file_update(install_plan_path(layout), bytes_of(json_text(object)));
}

InstallPlan install_plan_read(const Layout *layout)
{
    const cJSON *object = json_load(install_plan_path(layout));
    const cJSON *list = json_get(object, "entries");
    InstallPlan plan = {.needs = json_strings(object, "needs"),
                        .obstacles = json_strings(object, "obstacles")};
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        PUSH(&plan.entries,
             {(EntryKind)json_size(item, "kind"), json_string(item, "from"), json_string(item, "to"),
              json_strings(item, "excluded"), json_strings(item, "searched")});
    return plan;
}

bool install_plan_check(const Layout *layout, const InstallPlan *plan, const char *prefix)
{
    if (!plan->entries.count)
        return fail("no target is marked for installation") ||
               hint("give a program, a library or a \"files\" target \"install\": true");
    if (plan->obstacles.count)
        return fail("%s", plan->obstacles.items[0]) ||
               hint("name a folder of headers in the \"public\" \"includes\", and a library in \"libs\"; or "
                    "take the flag out of what its users get");
    return !str_equal(path_real(prefix), path_real(layout->root)) ||
           fail("the prefix is the project's own folder, where a source could be overwritten") ||
           hint("choose a folder below it, as with --prefix stage");
}
