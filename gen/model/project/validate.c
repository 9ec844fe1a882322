// Holds a whole description to the key table, the parts that no condition selects included. What passes can
// be read without a check of its JSON types.
#include "model/project/document.h"

#include "base/map.h"
#include "model/project/keys.h"

#include <string.h>

static bool check_section(const Document *document, const cJSON *object, Section section);

static bool is_scalar(const cJSON *value)
{
    return cJSON_IsString(value) || cJSON_IsNumber(value) || cJSON_IsBool(value);
}

static const char *kind_of(const cJSON *value)
{
    if (cJSON_IsString(value))
        return "a string";
    if (cJSON_IsNumber(value))
        return "a number";
    if (cJSON_IsArray(value))
        return "a list";
    if (cJSON_IsObject(value))
        return "an object";
    return json_text(value);
}

static bool expect(const Document *document, const cJSON *value, bool holds, const char *name,
                   const char *wanted)
{
    if (holds)
        return true;
    fail_at(document, value, "\"%s\" takes %s, but this is %s", name, wanted, kind_of(value));
    if (str_equal(wanted, "a list") && is_scalar(value))
        return hint("write [%s], with one string for each item", json_text(value));
    return hint("write %s here", wanted);
}

static bool check_object(const Document *document, const cJSON *object, const char *name)
{
    if (!expect(document, object, cJSON_IsObject(object), name, "an object"))
        return false;
    Map seen = {0};
    EACH_MEMBER (member, object) {
        const cJSON *first = map_get(&seen, member->string);
        if (first) {
            fail("the key \"%s\" is repeated", member->string);
            hint("it first stands at %s; keep one of the two",
                 place_text(document_key_place(document, first)));
            return fail_place(document_key_place(document, member));
        }
        map_put(&seen, member->string, member);
    }
    return true;
}

static bool check_list(const Document *document, const cJSON *list, const char *name, bool any_scalar)
{
    if (!expect(document, list, cJSON_IsArray(list), name, "a list"))
        return false;
    EACH_MEMBER (item, list) {
        const bool fits = cJSON_IsString(item) || (any_scalar && is_scalar(item));
        if (!expect(document, item, fits, name, "strings"))
            return false;
    }
    return true;
}

static bool check_member(const Document *document, const cJSON *member, const Key *key)
{
    switch (key->shape) {
    case SHAPE_CONDITION:
        return is_scalar(member) || check_list(document, member, member->string, true);
    case SHAPE_MATRIX:
        return check_list(document, member, member->string, true);
    case SHAPE_STRING_MAP:
        return expect(document, member, cJSON_IsString(member), member->string, "a string");
    case SHAPE_SCALAR_MAP:
        return expect(document, member, is_scalar(member), member->string,
                      "a string, a number, true or false");
    case SHAPE_SOURCES:
        if (cJSON_IsObject(member))
            return check_section(document, member, key->inner);
        return expect(document, member, cJSON_IsString(member), key->name, "paths");
    case SHAPE_VARS:
        if (cJSON_IsArray(member))
            return check_list(document, member, member->string, true);
        return is_scalar(member) ||
               check_section(document, member, var_is_check(member) ? IN_CHECK : key->inner);
    default:
        return check_section(document, member, key->inner);
    }
}

static bool check_value(const Document *document, const cJSON *value, const Key *key)
{
    const bool is_variable = cJSON_IsString(value) && strstr(value->valuestring, "${");
    switch (key->shape) {
    case SHAPE_STRING:
        return expect(document, value, cJSON_IsString(value), key->name, "a string");
    case SHAPE_BOOL:
    case SHAPE_SWITCH:
        return expect(document, value, cJSON_IsBool(value) || (key->shape == SHAPE_SWITCH && is_variable),
                      key->name, "true or false");
    case SHAPE_SCALAR:
        return expect(document, value, is_scalar(value), key->name, "a string, a number, true or false");
    case SHAPE_STRINGS:
    case SHAPE_SCALARS:
        return check_list(document, value, key->name, key->shape == SHAPE_SCALARS);
    case SHAPE_SECTION:
        return check_section(document, value, key->inner);
    case SHAPE_SWITCH_OR_SECTION:
        if (cJSON_IsObject(value))
            return check_section(document, value, key->inner);
        return expect(document, value, cJSON_IsBool(value) || is_variable, key->name,
                      "true, false or an object");
    case SHAPE_SECTION_LIST:
    case SHAPE_SOURCES:
        if (!expect(document, value, cJSON_IsArray(value), key->name, "a list"))
            return false;
        break;
    default:
        if (!check_object(document, value, key->name))
            return false;
    }
    EACH_MEMBER (member, value)
        if (!check_member(document, member, key))
            return false;
    return true;
}

static const char *owner_name(const cJSON *object, Section section)
{
    if (section & (IN_TARGET | IN_OPTION | IN_VAR | IN_PROJECT | IN_PACKAGE | IN_CHECK))
        return str_format("%s \"%s\"", section_name(section), object->string);
    if (section == IN_TOP)
        return "the description";
    if (section == IN_SOURCE)
        return "this source";
    return str_format("\"%s\"", section_name(section));
}

static bool refuse_key(const Document *document, const cJSON *object, const cJSON *member, Section section)
{
    const bool takes_settings = section & WITH_SETTINGS;
    fail("%s has no %s \"%s\"", owner_name(object, section), takes_settings ? "setting" : "key",
         member->string);
    fail_place(document_key_place(document, member));
    if (section == IN_VAR && key_find(member->string, IN_CHECK))
        return hint("\"%s\" belongs to a check, which is a var with \"compiles\"", member->string);
    StrList homes = {0};
    for (unsigned other = IN_TOP; other <= LAST_SECTION; other <<= 1)
        if (key_find(member->string, (Section)other))
            ADD(&homes, section_name((Section)other));
    if (homes.count)
        return hint("\"%s\" belongs in: %s", member->string, list_join(homes, ", "));
    StrList known = LIST(section == IN_VAR ? "compiles" : NULL);
    for (size_t i = 0; i < description_key_count; i++)
        if (description_keys[i].sections & section)
            ADD(&known, description_keys[i].name);
    if (!list_nearest(known, member->string))
        return hint("it takes: %s", list_join(known, ", "));
    return hint_nearest(known, member->string);
}

static bool check_section(const Document *document, const cJSON *object, Section section)
{
    if (!check_object(document, object, str_or(object->string, section_name(section))))
        return false;
    EACH_MEMBER (member, object) {
        const Key *key = key_find(member->string, section);
        if (!key)
            return refuse_key(document, object, member, section);
        if (!check_value(document, member, key))
            return false;
    }
    for (const Key *key = description_keys; key < description_keys + description_key_count; key++)
        if (key->required && (key->sections & section) && !json_get(object, key->name))
            return fail_at(document, object, "%s needs \"%s\"", owner_name(object, section), key->name) ||
                   hint("\"%s\": %s", key->name, str_or(key->choices, key->help));
    return true;
}

bool document_validate(const Document *document)
{
    return check_section(document, document->root, IN_TOP);
}
