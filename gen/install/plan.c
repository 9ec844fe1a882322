#include "install/plan.h"

#include "base/file.h"
#include "base/json.h"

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
    json_set_strings(object, "warnings", plan->warnings);
    cJSON *list = cJSON_AddArrayToObject(object, "entries");
    EACH (entry, plan->entries) {
        cJSON *item = json_append_object(list);
        cJSON_AddNumberToObject(item, "kind", entry->kind);
        json_set_string(item, "from", entry->from);
        json_set_string(item, "to", entry->to);
    }
    return file_update(install_plan_path(layout), bytes_of(json_text(object)));
}

InstallPlan install_plan_read(const Layout *layout)
{
    const cJSON *object = json_load(install_plan_path(layout));
    const cJSON *list = json_get(object, "entries");
    InstallPlan plan = {.needs = json_strings(object, "needs"), .warnings = json_strings(object, "warnings")};
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        PUSH(&plan.entries,
             {(EntryKind)json_size(item, "kind"), json_string(item, "from"), json_string(item, "to")});
    return plan;
}
