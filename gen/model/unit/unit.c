#include "model/unit/unit.h"

#include "base/arena.h"
#include "base/json.h"

typedef struct {
    const char *key;
    enum { FIELD_TEXT, FIELD_SWITCH, FIELD_LIST } type;
    size_t offset;
} UnitField;

static const UnitField fields[] = {
    {"target", FIELD_TEXT, offsetof(Unit, target)},
    {"target_type", FIELD_TEXT, offsetof(Unit, target_type)},
    {"source", FIELD_TEXT, offsetof(Unit, source)},
    {"variant", FIELD_TEXT, offsetof(Unit, variant)},
    {"object", FIELD_TEXT, offsetof(Unit, object)},
    {"output", FIELD_TEXT, offsetof(Unit, output)},
    {"module_id", FIELD_TEXT, offsetof(Unit, module_id)},
    {"pin_folder", FIELD_TEXT, offsetof(Unit, pin_folder)},
    {"options", FIELD_TEXT, offsetof(Unit, options)},
    {"flags", FIELD_TEXT, offsetof(Unit, flags)},
    {"frozen", FIELD_TEXT, offsetof(Unit, frozen)},
    {"delivered", FIELD_TEXT, offsetof(Unit, call.output)},
    {"own_target", FIELD_TEXT, offsetof(Unit, own_target)},
    {"spare_ptxas", FIELD_TEXT, offsetof(Unit, spare_ptxas)},
    {"relocatable", FIELD_SWITCH, offsetof(Unit, relocatable)},
    {"use_pins", FIELD_SWITCH, offsetof(Unit, use_pins)},
    {"is_linked_at_once", FIELD_SWITCH, offsetof(Unit, call.is_linked_at_once)},
    {"has_plain_objects", FIELD_SWITCH, offsetof(Unit, dlink.has_plain_objects)},
    {"members", FIELD_LIST, offsetof(Unit, dlink.members)},
    {"fatbinary", FIELD_LIST, offsetof(Unit, fatbinary)},
    {"link_call", FIELD_LIST, offsetof(Unit, dlink.call)},
    {"link_inputs", FIELD_LIST, offsetof(Unit, dlink.inputs)},
    {"call", FIELD_LIST, offsetof(Unit, call.argv)},
    {"environment", FIELD_LIST, offsetof(Unit, call.environment)},
    {"made", FIELD_LIST, offsetof(Unit, call.made)},
};

static void set_files(cJSON *object, const char *key, UnitFiles files)
{
    StrList pairs = {0};
    EACH (file, files)
        ADD(&pairs, file->arch, file->path);
    json_set_strings(object, key, pairs);
}

static UnitFiles get_files(const cJSON *object, const char *key, FileRole role)
{
    const StrList pairs = json_strings(object, key);
    UnitFiles files = {0};
    for (size_t i = 0; i + 1 < pairs.count; i += 2)
        PUSH(&files, {role, pairs.items[i], pairs.items[i + 1]});
    return files;
}

static void set_ptxas_calls(cJSON *object, PtxasCalls calls)
{
    cJSON *list = cJSON_AddArrayToObject(object, "ptxas");
    EACH (call, calls) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "arch", call->arch);
        json_set_string(entry, "ptx", call->ptx);
        json_set_string(entry, "cubin", call->cubin);
        json_set_strings(entry, "command", call->command);
        json_set_string(entry, "toolkit", call->toolkit);
    }
}

static PtxasCalls get_ptxas_calls(const cJSON *object)
{
    const cJSON *list = json_get(object, "ptxas");
    PtxasCalls calls = {0};
    for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
        const PtxasCall call = {json_string(entry, "arch"), json_string(entry, "ptx"),
                                json_string(entry, "cubin"), json_strings(entry, "command"),
                                json_string(entry, "toolkit")};
        if (call.arch && call.ptx && call.cubin && call.command.count && call.toolkit)
            PUSH(&calls, call);
    }
    return calls;
}

static void set_cicc_calls(cJSON *object, const Unit *unit)
{
    cJSON *list = cJSON_AddArrayToObject(object, "cicc");
    EACH (call, unit->cicc) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "arch", call->arch);
        json_set_strings(entry, "preprocess", call->preprocess);
        json_set_strings(entry, "command", call->command);
        json_set_strings(entry, "environment", call->environment);
    }
}

static void get_cicc_calls(const cJSON *object, Unit *unit)
{
    const cJSON *list = json_get(object, "cicc");
    for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
        const CiccCall call = {json_string(entry, "arch"), json_strings(entry, "preprocess"),
                               json_strings(entry, "command"), json_strings(entry, "environment")};
        if (argv_value(call.preprocess, "-o") && argv_value(call.command, "-o"))
            PUSH(&unit->cicc, call);
    }
}

const char *unit_json(const Unit *unit)
{
    cJSON *object = cJSON_CreateObject();
    for (const UnitField *field = fields; field < fields + COUNT(fields); field++) {
        const void *value = (const char *)unit + field->offset;
        if (field->type == FIELD_TEXT)
            json_set_string(object, field->key, *(const char *const *)value);
        else if (field->type == FIELD_SWITCH)
            cJSON_AddBoolToObject(object, field->key, *(const bool *)value);
        else
            json_set_strings(object, field->key, *(const StrList *)value);
    }
    set_files(object, "ptx", unit->ptx);
    set_files(object, "cubins", unit->cubins);
    set_ptxas_calls(object, unit->ptxas);
    set_cicc_calls(object, unit);
    return json_text(object);
}

static void copy_strings(cJSON *node)
{
    for (; node; node = node->next) {
        if (node->valuestring)
            node->valuestring = str_duplicate(node->valuestring);
        copy_strings(node->child);
    }
}

bool unit_parse(Bytes json, Unit *unit)
{
    // The tree is several times as large as its strings, which are all that the unit keeps.
    ArenaMark *mark = arena_mark();
    cJSON *object = cJSON_ParseWithLength(json.data, json.size);
    arena_keep(mark);
    copy_strings(object);
    *unit = (Unit){.ptx = get_files(object, "ptx", FILE_EDITABLE_PTX),
                   .cubins = get_files(object, "cubins", FILE_CUBIN),
                   .ptxas = get_ptxas_calls(object)};
    for (const UnitField *field = fields; field < fields + COUNT(fields); field++) {
        void *value = (char *)unit + field->offset;
        if (field->type == FIELD_TEXT)
            *(const char **)value = json_string(object, field->key);
        else if (field->type == FIELD_SWITCH)
            *(bool *)value = json_bool(object, field->key);
        else
            *(StrList *)value = json_strings(object, field->key);
    }
    get_cicc_calls(object, unit);
    arena_release(mark);
    return unit->target;
}

const CiccCall *unit_cicc_call(const Unit *unit, const char *arch)
{
    EACH (call, unit->cicc)
        if (str_equal(call->arch, arch))
            return call;
    return NULL;
}

const char *unit_arch_of(const Unit *unit, const char *editable)
{
    EACH (ptx, unit->ptx)
        if (str_equal(ptx->path, editable))
            return ptx->arch;
    return NULL;
}

const char *unit_pin_target(const Unit *unit)
{
    return str_or(unit->own_target, unit->target);
}

const char *unit_pin_path(const Unit *unit, const char *arch)
{
    if (unit->variant)
        return str_format("%s/%s.%s.ptx", unit->pin_folder, arch, unit->variant);
    return str_format("%s/%s.ptx", unit->pin_folder, arch);
}

const char *unit_label(const Unit *unit)
{
    if (unit->variant)
        return str_format("%s (%s)", unit->source, unit->variant);
    return unit->source;
}
