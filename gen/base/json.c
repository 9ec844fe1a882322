#include "base/json.h"

#include "base/arena.h"
#include "base/file.h"

#include <string.h>

static void keep(void *memory)
{
    (void)memory;
}

void json_use_arena(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){arena_alloc, keep});
}

cJSON *json_load(const char *path)
{
    return cJSON_Parse(file_text(path));
}

const char *json_text(const cJSON *value)
{
    const char *text = cJSON_PrintUnformatted(value);
    return text ? text : "null";
}

static const char *pretty(const cJSON *value, int depth)
{
    enum { LONGEST_INLINE = 80 };
    if (!value->child)
        return json_text(value);
    StrList members = {0};
    for (const cJSON *member = value->child; member; member = member->next) {
        const char *key =
            member->string ? str_concat(json_text(cJSON_CreateString(member->string)), ": ") : "";
        PUSH(&members, str_concat(key, pretty(member, depth + 1)));
    }
    const bool array = cJSON_IsArray(value);
    const char *line = list_join(members, ", ");
    if (depth && strlen(line) <= LONGEST_INLINE && !strchr(line, '\n'))
        return array ? str_format("[%s]", line) : str_format("{ %s }", line);
    const char *indent = str_format("\n%*s", 2 * depth, "");
    return str_format("%c%s  %s%s%c", array ? '[' : '{', indent,
                      list_join(members, str_format(",%s  ", indent)), indent, array ? ']' : '}');
}

const char *json_pretty(const cJSON *value)
{
    return str_concat(pretty(value, 0), "\n");
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

bool json_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

size_t json_size(const cJSON *object, const char *key)
{
    const cJSON *number = json_get(object, key);
    return cJSON_IsNumber(number) && number->valueint > 0 ? (size_t)number->valueint : 0;
}

StrList json_strings(const cJSON *object, const char *key)
{
    StrList strings = {0};
    const cJSON *array = json_get(object, key);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        ADD(&strings, cJSON_GetStringValue(item));
    return strings;
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

void json_set_string(cJSON *object, const char *key, const char *value)
{
    json_set(object, key, value ? cJSON_CreateStringReference(value) : NULL);
}

void json_set_strings(cJSON *object, const char *key, StrList values)
{
    cJSON *array = cJSON_CreateArray();
    EACH (value, values)
        cJSON_AddItemToArray(array, cJSON_CreateStringReference(*value));
    json_set(object, key, array);
}

cJSON *json_section(cJSON *object, const char *key)
{
    cJSON *section = cJSON_GetObjectItemCaseSensitive(object, key);
    return section ? section : cJSON_AddObjectToObject(object, key);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}
