#include "inspect/timing/history.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "base/program.h"
#include "inspect/gpu/helper.h"

static cJSON *medians_of(KernelTimes times)
{
    cJSON *medians = cJSON_CreateObject();
    EACH (time, times)
        cJSON_AddNumberToObject(medians, kernel_time_key(time), time->median);
    return medians;
}

void history_compare(StrList command, StrList modules, KernelTimes times)
{
    const char *cache = timing_cache_folder();
    if (!cache)
        return;
    // A target and its path are one command.
    command = list_copy(command);
    command.items[0] = path_real(str_or(program_on_path(command.items[0]), command.items[0]));
    const char *path = str_format("%s/runs/%s", cache, hash_list(LIST(path_cwd(), hash_list(command))));
    modules = list_unique(modules);
    list_sort(&modules);
    const char *code = hash_list(modules);
    const cJSON *last = json_load(path);
    const cJSON *other = json_get(last, str_equal(json_string(last, "code"), code) ? "other" : "medians");
    EACH (time, times) {
        const cJSON *median = json_get(other, kernel_time_key(time));
        if (cJSON_IsNumber(median))
            time->earlier = median->valuedouble;
    }
    cJSON *next = cJSON_CreateObject();
    json_set_string(next, "code", code);
    json_set(next, "medians", medians_of(times));
    if (other)
        json_set(next, "other", cJSON_Duplicate(other, true));
    (void)file_replace(path, bytes_of(json_text(next)));
}
