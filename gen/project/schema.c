#include "project/schema.h"

#include "base/json.h"
#include "project/keys.h"

#define STRING "{\"type\":\"string\"}"
#define SCALAR "{\"type\":[\"string\",\"number\",\"boolean\"]}"
#define VARIABLE "{\"type\":\"string\",\"pattern\":\"\\\\$\\\\{\"}"
#define IGNORED "\"patternProperties\":{\"^(//|\\\\$schema$)\":{}}"
#define LIST_OF(item) "{\"type\":\"array\",\"items\":" item "}"
#define MAP_OF(item) "{\"type\":\"object\"," IGNORED ",\"additionalProperties\":" item "}"
#define ANY_OF(choices) "{\"anyOf\":[" choices "]}"
#define INNER "{\"$ref\":\"#/definitions/INNER\"}"

static const char *const shape_schemas[] = {
    [SHAPE_STRING] = STRING,
    [SHAPE_BOOL] = "{\"type\":\"boolean\"}",
    [SHAPE_SWITCH] = ANY_OF("{\"type\":\"boolean\"}," VARIABLE),
    [SHAPE_SCALAR] = SCALAR,
    [SHAPE_STRINGS] = LIST_OF(STRING),
    [SHAPE_SCALARS] = LIST_OF(SCALAR),
    [SHAPE_CONDITION] = MAP_OF(ANY_OF(SCALAR "," LIST_OF(SCALAR))),
    [SHAPE_STRING_MAP] = MAP_OF(STRING),
    [SHAPE_SECTION] = "{\"allOf\":[" INNER "]}",
    [SHAPE_SECTION_LIST] = LIST_OF(INNER),
    [SHAPE_SECTION_MAP] = MAP_OF(INNER),
    [SHAPE_SOURCES] = LIST_OF(ANY_OF(STRING "," INNER)),
    [SHAPE_VARS] = MAP_OF(ANY_OF(SCALAR "," LIST_OF(SCALAR) "," INNER)),
};

static cJSON *key_schema(const Key *key)
{
    const char *text = key->choices ? ANY_OF("{}," VARIABLE) : shape_schemas[key->shape];
    cJSON *schema = cJSON_Parse(key->inner ? str_replace(text, "INNER", section_name(key->inner)) : text);
    if (key->choices)
        json_set_strings(schema->child->child, "enum", list_split(key->choices, " "));
    json_set_string(schema, "description", key->help);
    return schema;
}

static cJSON *section_schema(Section section)
{
    cJSON *schema = cJSON_Parse(MAP_OF("false"));
    StrList required = {0};
    for (const Key *key = description_keys; key < description_keys + description_key_count; key++) {
        if (!(key->sections & section))
            continue;
        json_set(json_section(schema, "properties"), key->name, key_schema(key));
        ADD(&required, key->required ? key->name : NULL);
    }
    if (required.count)
        json_set_strings(schema, "required", required);
    return schema;
}

const char *schema_text(void)
{
    cJSON *schema =
        cJSON_Parse("{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"cuninja.json\","
                    "\"allOf\":[{\"$ref\":\"#/definitions/description\"}]}");
    for (unsigned section = IN_TOP; section <= LAST_SECTION; section <<= 1)
        json_set(json_section(schema, "definitions"), section_name((Section)section),
                 section_schema((Section)section));
    return json_pretty(schema);
}
