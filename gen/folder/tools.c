#include "folder/tools.h"

#include "folder/build_folder.h"

#include <string.h>

bool tools_choose(Scope *scope, const cJSON *defines, const char *cache_folder, Toolchain *toolchain)
{
    const cJSON *tools = scope ? json_get(scope->document->root, "tools") : NULL;
    const char *chosen[PROGRAM_COUNT] = {0};
    const cJSON *origins[PROGRAM_COUNT] = {0};
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        chosen[i] = json_string(defines, str_concat("tools.", program_keys[i]));
        origins[i] = chosen[i] ? NULL : json_get(tools, program_keys[i]);
        if (origins[i] && !expand_string(scope, origins[i], &chosen[i]))
            return false;
    }
    Program culprit = PROGRAM_NVCC;
    if (toolchain_find(chosen, cache_folder, toolchain, &culprit))
        return true;
    // A tool that the description does not name is still one that it needs.
    const cJSON *place = origins[culprit] ? origins[culprit] : tools;
    return scope && document_blame(scope->document, place ? place : scope->document->root);
}

StrList defines_apply(cJSON *defines, StrList settings, StrList forgotten)
{
    StrList names = {0};
    EACH (name, forgotten)
        json_set_string(defines, *name, NULL);
    EACH (setting, settings) {
        const char *value = strchr(*setting, '=') + 1;
        ADD(&names, str_copy(*setting, strcspn(*setting, "=")));
        json_set_string(defines, LAST(names),
                        str_starts(*setting, "tools.") ? program_anchored(value) : value);
    }
    return names;
}
