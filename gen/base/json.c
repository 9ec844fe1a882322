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
    return str_or(cJSON_PrintUnformatted(value), "null");
}

static const char *pretty(const cJSON *value, int depth)
{
    enum { LONGEST_INLINE = 80 };
    if (!value->child)
        return json_text(value);
    StrList members = {0};
    for (const cJSON *member = value->child; member; member = member->next) {
        const char *key = "";
        if (member->string)
            key = str_concat(json_text(cJSON_CreateString(member->string)), ": ");
        PUSH(&members, str_concat(key, pretty(member, depth + 1)));
    }
    const bool array = cJSON_IsArray(value);
    const char *line = list_join(members, ", ");
    const bool fits_line = depth && strlen(line) <= LONGEST_INLINE && !strchr(line, '\n');
    if (fits_line && array)
        return str_format("[%s]", line);
    if (fits_line)
        return str_format("{ %s }", line);
    const char *brackets = array ? "[]" : "{}";
    const char *indent = str_format("\n%*s", 2 * depth, "");
    return str_format("%c%s  %s%s%c", brackets[0], indent, list_join(members, str_format(",%s  ", indent)),
                      indent, brackets[1]);
}

const char *json_pretty(const cJSON *value)
{
    return str_concat(pretty(value, 0), "\n");
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    if (!cJSON_IsObject(object))
        return NULL;
    return cJSON_GetObjectItemCaseSensitive(object, key);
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
    if (cJSON_IsNumber(number) && number->valueint > 0)
        return (size_t)number->valueint;
    return 0;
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
    if (value)
        json_set(object, key, cJSON_CreateStringReference(value));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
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
    if (section)
        return section;
    return cJSON_AddObjectToObject(object, key);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}
