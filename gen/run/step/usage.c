#include "run/step/usage.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/json.h"
#include "base/path.h"

const char *usage_path(const char *cubin)
{
    return path_with_extension(cubin, ".usage");
}

const char *previous_cubin_path(const char *cubin)
{
    return path_with_extension(cubin, ".before");
}

bool previous_cubin_keep(const char *cubin)
{
    const char *kept = previous_cubin_path(cubin);
    Bytes content;
    if (!file_read(cubin, &content))
        return file_remove(kept);
    return str_equal(json_string(json_load(usage_path(cubin)), "build"), build_id()) ||
           file_replace(kept, content);
}

static cJSON *to_json(const CubinUsage *usage)
{
    cJSON *functions = cJSON_CreateObject();
    EACH (function, usage->functions) {
        cJSON *entry = cJSON_AddObjectToObject(functions, function->name);
        cJSON_AddBoolToObject(entry, "kernel", function->is_kernel);
        json_set_strings(entry, "callees", function->callees);
        json_set_string(entry, "code", function->code);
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
        FunctionUsage function = {entry->string,
                                  json_bool(entry, "kernel"),
                                  {0},
                                  json_strings(entry, "callees"),
                                  json_string(entry, "code")};
        for (size_t i = 0; i < USAGE_COUNT; i++)
            function.figures[i] = json_size(entry, usage_keys[i]);
        PUSH(&usage.functions, function);
    }
    return usage;
}

// Apart from the record, which is a step's output.
static const char *answer_path(const char *cubin)
{
    return path_with_extension(cubin, ".spills");
}

static const char *question_name(SpillQuestion question)
{
    return str_concat(hash_list(question.command), str_or(question.hash, ""));
}

static UsageRecord with_answer(const char *cubin, UsageRecord record)
{
    const cJSON *answer = record.question.command.count ? json_load(answer_path(cubin)) : NULL;
    if (str_equal(json_string(answer, "question"), question_name(record.question))) {
        record.now = from_json(json_get(answer, "now"));
        record.question = (SpillQuestion){0};
    }
    return record;
}

UsageRecord usage_read(const char *cubin)
{
    const cJSON *record = json_load(usage_path(cubin));
    const UsageRecord read = {
        json_string(record, "build"),
        from_json(json_get(record, "now")),
        from_json(json_get(record, "before")),
        {json_strings(record, "ptxas"), json_string(record, "ptx"), json_string(record, "hash")},
        json_bool(record, "spills_were_unknown"),
        {json_string(record, "setup"), json_string(record, "from"), json_string(record, "cubin"),
         json_bool(record, "had_messages")}};
    // A record that lacks a field is made again, like one that is missing.
    EACH (function, read.now.functions)
        if (!function->code)
            return (UsageRecord){0};
    return with_answer(cubin, read);
}

static const char *record_text(const UsageRecord *usage)
{
    cJSON *record = cJSON_CreateObject();
    json_set_string(record, "build", usage->build);
    json_set(record, "now", to_json(&usage->now));
    json_set(record, "before", to_json(&usage->before));
    json_set_strings(record, "ptxas", usage->question.command);
    json_set_string(record, "ptx", usage->question.ptx);
    json_set_string(record, "hash", usage->question.hash);
    cJSON_AddBoolToObject(record, "spills_were_unknown", usage->spills_were_unknown);
    json_set_string(record, "setup", usage->origin.setup);
    json_set_string(record, "from", usage->origin.ptx);
    json_set_string(record, "cubin", usage->origin.cubin);
    cJSON_AddBoolToObject(record, "had_messages", usage->origin.had_messages);
    return json_text(record);
}

bool usage_record_assembled(const char *cubin, const UsageRecord *old, const CubinUsage *usage,
                            SpillQuestion question, CubinOrigin origin)
{
    UsageRecord record = {
        build_id(),      *usage, old->now, question, .spills_were_unknown = old->question.command.count,
        .origin = origin};
    if (str_equal(old->build, build_id())) {
        record.before = old->before;
        record.spills_were_unknown = old->spills_were_unknown;
    }
    return file_remove(answer_path(cubin)) && file_replace(usage_path(cubin), bytes_of(record_text(&record)));
}

bool usage_record_linked(const char *cubin, Bytes content)
{
    const UsageRecord old = usage_read(cubin);
    const CubinUsage usage = cubin_usage(content, MADE_BY_NVLINK);
    return usage_record_assembled(cubin, &old, &usage, (SpillQuestion){0}, (CubinOrigin){0});
}

bool usage_answer(const char *cubin, const UsageRecord *record)
{
    cJSON *answer = cJSON_CreateObject();
    json_set_string(answer, "question", question_name(record->question));
    json_set(answer, "now", to_json(&record->now));
    return file_replace(answer_path(cubin), bytes_of(json_text(answer)));
}

const FunctionUsage *usage_find(const CubinUsage *usage, const char *name)
{
    EACH (function, usage->functions)
        if (str_equal(function->name, name))
            return function;
    return NULL;
}
