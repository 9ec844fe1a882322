#include "unit/unit.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"

#include <string.h>

#define TEXT_FIELDS(X)                                                                                       \
    X(target)                                                                                                \
    X(target_type) X(source) X(variant) X(object) X(output) X(module_id) X(pin_folder) X(options) X(frozen)

const char *manifest_path(const Layout *layout, const char *name)
{
    return path_join(layout_in_state(layout, "units"), name);
}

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

const char *unit_json(const Unit *unit)
{
    cJSON *object = cJSON_CreateObject();
#define SET(field) json_set_string(object, #field, unit->field);
    TEXT_FIELDS(SET)
    cJSON_AddBoolToObject(object, "relocatable", unit->relocatable);
    cJSON_AddBoolToObject(object, "use_pins", unit->use_pins);
    set_files(object, "ptx", unit->ptx);
    set_files(object, "cubins", unit->cubins);
    json_set_strings(object, "members", unit->members);
    return json_text(object);
}

bool manifest_write(const Layout *layout, const char *name, Units units)
{
    Buffer text = {0};
    EACH (unit, units) {
        arena_scratch_begin();
        const char *line = unit_json(unit);
        arena_scratch_end();
        buffer_add(&text, line);
        buffer_add_char(&text, '\n');
    }
    return file_update(manifest_path(layout, name), buffer_bytes(&text));
}

Units manifest_read(const Layout *layout, const char *mention)
{
    Units units = {0};
    const char *wanted = mention ? json_text(cJSON_CreateString(mention)) : "";
    const StrList names = folder_names(manifest_path(layout, "."));
    EACH (name, names) {
        if (**name == '.')
            continue;
        const StrList lines = file_lines(manifest_path(layout, *name));
        EACH (line, lines) {
            if (!strstr(*line, wanted))
                continue;
            const cJSON *object = cJSON_Parse(*line);
            if (!json_string(object, "target"))
                continue;
#define GET(field) .field = json_string(object, #field),
            PUSH(&units, {TEXT_FIELDS(GET).relocatable = json_bool(object, "relocatable"),
                          .use_pins = json_bool(object, "use_pins"),
                          .ptx = get_files(object, "ptx", FILE_EDITABLE_PTX),
                          .cubins = get_files(object, "cubins", FILE_CUBIN),
                          .members = json_strings(object, "members")});
        }
    }
    return units;
}

const char *unit_arch_of(const Unit *unit, const char *editable)
{
    EACH (ptx, unit->ptx)
        if (str_equal(ptx->path, editable))
            return ptx->arch;
    return NULL;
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
