#include "step/usage.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/json.h"
#include "base/path.h"

const char *usage_path(const char *cubin)
{
    return path_with_extension(cubin, ".usage");
}

static cJSON *to_json(const CubinUsage *usage)
{
    cJSON *functions = cJSON_CreateObject();
    EACH (function, usage->functions) {
        cJSON *entry = cJSON_AddObjectToObject(functions, function->name);
        cJSON_AddBoolToObject(entry, "kernel", function->is_kernel);
        json_set_strings(entry, "callees", function->callees);
        for (size_t i = 0; i < USAGE_COUNT; i++)
            cJSON_AddNumberToObject(entry, usage_keys[i], (double)function->figures[i]);
    }
    return functions;
}

static CubinUsage from_json(const cJSON *functions)
{
    CubinUsage usage = {0};
    if (!cJSON_IsObject(functions))
        return usage;
    for (const cJSON *entry = functions->child; entry; entry = entry->next) {
        FunctionUsage function = {
            entry->string, json_bool(entry, "kernel"), {0}, json_strings(entry, "callees")};
        for (size_t i = 0; i < USAGE_COUNT; i++)
            function.figures[i] = json_size(entry, usage_keys[i]);
        PUSH(&usage.functions, function);
    }
    return usage;
}

UsageRecord usage_read(const char *cubin)
{
    const cJSON *record = json_load(usage_path(cubin));
    return (UsageRecord){json_string(record, "build"), from_json(json_get(record, "now")),
                         from_json(json_get(record, "before"))};
}

bool usage_record(const char *cubin, const CubinUsage *usage)
{
    const UsageRecord old = usage_read(cubin);
    const bool is_same_build = str_equal(old.build, build_id());
    cJSON *record = cJSON_CreateObject();
    json_set_string(record, "build", build_id());
    json_set(record, "now", to_json(usage));
    json_set(record, "before", to_json(is_same_build ? &old.before : &old.now));
    return file_replace(usage_path(cubin), bytes_of(json_text(record)));
}

bool usage_record_linked(const char *cubin)
{
    Bytes content;
    if (!file_load(cubin, &content))
        return false;
    const CubinUsage usage = cubin_usage(content, MADE_BY_NVLINK);
    return usage_record(cubin, &usage);
}

const FunctionUsage *usage_find(const CubinUsage *usage, const char *name)
{
    EACH (function, usage->functions)
        if (str_equal(function->name, name))
            return function;
    return NULL;
}
