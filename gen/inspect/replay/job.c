#include "inspect/replay/job.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"

static const char *const version_keys[VERSION_COUNT] = {"other", "yours"};

static void set_size(cJSON *object, const char *key, size_t value)
{
    cJSON_AddNumberToObject(object, key, (double)value);
}

static void write_launch(cJSON *object, const ReplayLaunch *launch)
{
    json_set_string(object, "capture", launch->capture);
    cJSON_AddNumberToObject(object, "rtol", launch->tolerance.rtol);
    cJSON_AddNumberToObject(object, "atol", launch->tolerance.atol);
    cJSON_AddBoolToObject(object, "exact", launch->has_exact_sizes);
    cJSON_AddBoolToObject(object, "jittered", launch->is_jittered);
    json_set_strings(object, "new", launch->new_variables);
    json_set_strings(object, "own", launch->own_variables);
    for (CodeVersion version = 0; version < VERSION_COUNT; version++) {
        json_set_string(json_section(object, version_keys[version]), "cubin", launch->cubins[version]);
        json_set_strings(json_section(object, version_keys[version]), "needs",
                         launch->needed_variables[version]);
    }
    cJSON *buffers = cJSON_AddArrayToObject(object, "buffers");
    EACH (view, launch->buffers) {
        cJSON *buffer = json_append_object(buffers);
        json_set_string(buffer, "label", view->label);
        set_size(buffer, "region", view->region);
        set_size(buffer, "begin", view->begin);
        set_size(buffer, "end", view->end);
        set_size(buffer, "origin", view->origin);
        json_set_string(buffer, "type", element_name(view->type));
        cJSON_AddBoolToObject(buffer, "named", view->is_named);
        cJSON_AddBoolToObject(buffer, "output", view->is_output);
    }
}

bool job_write(const char *path, const ReplayJob *job)
{
    cJSON *object = cJSON_CreateObject();
    set_size(object, "mode", job->mode);
    set_size(object, "timeout", job->timeout);
    cJSON_AddBoolToObject(object, "timeout_set", job->is_timeout_set);
    json_set_string(object, "title", job->other);
    json_set_string(object, "own_kernels", job->own_kernels);
    json_set_string(object, "results", job->results);
    cJSON *launches = cJSON_AddArrayToObject(object, "launches");
    EACH (launch, job->launches)
        write_launch(json_append_object(launches), launch);
    return file_write(path, bytes_of(json_text(object)));
}

static ReplayLaunch read_launch(const cJSON *object)
{
    ReplayLaunch launch = {json_string(object, "capture"),
                           .tolerance = {cJSON_GetNumberValue(json_get(object, "rtol")),
                                         cJSON_GetNumberValue(json_get(object, "atol"))},
                           .has_exact_sizes = json_bool(object, "exact"),
                           .is_jittered = json_bool(object, "jittered"),
                           .new_variables = json_strings(object, "new"),
                           .own_variables = json_strings(object, "own")};
    for (CodeVersion version = 0; version < VERSION_COUNT; version++) {
        launch.cubins[version] = json_string(json_get(object, version_keys[version]), "cubin");
        launch.needed_variables[version] = json_strings(json_get(object, version_keys[version]), "needs");
    }
    const cJSON *buffer = NULL;
    cJSON_ArrayForEach (buffer, json_get(object, "buffers"))
        PUSH(&launch.buffers, {json_string(buffer, "label"), json_size(buffer, "region"),
                               json_size(buffer, "begin"), json_size(buffer, "end"),
                               json_size(buffer, "origin"), element_named(json_string(buffer, "type")),
                               json_bool(buffer, "named"), json_bool(buffer, "output")});
    return launch;
}

bool job_read(const char *path, ReplayJob *job)
{
    const cJSON *object = json_load(path);
    *job = (ReplayJob){.mode = (ReplayMode)json_size(object, "mode"),
                       .timeout = json_size(object, "timeout"),
                       .is_timeout_set = json_bool(object, "timeout_set"),
                       .other = json_string(object, "title"),
                       .own_kernels = json_string(object, "own_kernels"),
                       .results = json_string(object, "results")};
    const cJSON *launch = NULL;
    cJSON_ArrayForEach (launch, json_get(object, "launches"))
        PUSH(&job->launches, read_launch(launch));
    return job->results || fail("%s holds no job; `cuninja replay` writes one", path);
}
