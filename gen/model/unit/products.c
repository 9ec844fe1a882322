#include "model/unit/products.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"

#define TEXT_FIELDS(X) X(name) X(type) X(output) X(folder)
#define LIST_FIELDS(X) X(needs) X(test) X(environment) X(module_folders)

const char *products_path(const Layout *layout)
{
    return layout_in_state(layout, "products");
}

static const char *as_json(const BuiltTarget *target)
{
    cJSON *object = cJSON_CreateObject();
#define SET_TEXT(field) json_set_string(object, #field, target->field);
#define SET_LIST(field) json_set_strings(object, #field, target->field);
    TEXT_FIELDS(SET_TEXT)
    LIST_FIELDS(SET_LIST)
    cJSON_AddNumberToObject(object, "timeout", target->timeout);
    cJSON_AddBoolToObject(object, "taken_in", target->is_subproject);
    return json_text(object);
}

bool products_write(const Layout *layout, BuiltTargets targets)
{
    Buffer text = {0};
    EACH (target, targets) {
        ArenaMark *mark = arena_mark();
        const char *line = as_json(target);
        arena_keep(mark);
        buffer_format(&text, "%s\n", line);
        arena_release(mark);
    }
    return file_update(products_path(layout), buffer_bytes(&text));
}

BuiltTargets products_read(const Layout *layout)
{
    BuiltTargets targets = {0};
    const StrList lines = file_lines(products_path(layout));
    EACH (line, lines) {
        const cJSON *object = cJSON_Parse(*line);
        BuiltTarget target = {.timeout = cJSON_GetNumberValue(json_get(object, "timeout")),
                              .is_subproject = json_bool(object, "taken_in")};
#define GET_TEXT(field) target.field = json_string(object, #field);
#define GET_LIST(field) target.field = json_strings(object, #field);
        TEXT_FIELDS(GET_TEXT)
        LIST_FIELDS(GET_LIST)
        if (target.name)
            PUSH(&targets, target);
    }
    return targets;
}
