#include "folder/build_folder.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "toolchain/planner.h"

#include <stdlib.h>
#include <string.h>

#define MEMORY_NAME "folder.json"
#define PATH_VARIABLES "NVCC CUDACXX CC CXX NVCC_CCBIN PKG_CONFIG CUDA_HOME CUDA_PATH"
#define VARIABLES                                                                                            \
    PATH_VARIABLES " PATH NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS PKG_CONFIG_PATH PKG_CONFIG_LIBDIR "           \
                   "LIBRARY_PATH " NVCC_FLAG_VARIABLES
enum { FORMAT = 1 };

const char *backend_name(Backend backend)
{
    return backend == BACKEND_MAKE ? "make" : "ninja";
}

Backend backend_named(const char *name)
{
    return str_equal(name, backend_name(BACKEND_MAKE)) ? BACKEND_MAKE : BACKEND_NINJA;
}

const char *build_folder_file(const Layout *layout)
{
    return layout_in_state(layout, MEMORY_NAME);
}

bool build_folder_load(const char *build, BuildFolder *folder)
{
    cJSON *stored = json_load(path_join(build, STATE_FOLDER "/" MEMORY_NAME));
    const char *description = json_string(stored, "description");
    if (json_size(stored, "format") > FORMAT)
        return fail("a newer cuninja made the build folder %s", build) ||
               hint("upgrade, or choose another folder with -B");
    stored = description ? stored : cJSON_CreateObject();
    *folder = (BuildFolder){.backend = backend_named(json_string(stored, "backend")),
                            .description = description ? path_join(path_real(build), description) : NULL,
                            .defines = json_section(stored, "defines"),
                            .environment = json_section(stored, "environment"),
                            .native = json_string(stored, "native")};
    return true;
}

bool build_folder_save(const BuildFolder *folder)
{
    cJSON *stored = cJSON_CreateObject();
    cJSON_AddNumberToObject(stored, "format", FORMAT);
    json_set_string(stored, "description", path_relative(folder->description, folder->layout.build));
    json_set_string(stored, "backend", backend_name(folder->backend));
    json_set(stored, "defines", cJSON_Duplicate(folder->defines, true));
    json_set(stored, "environment", cJSON_Duplicate(folder->environment, true));
    json_set_string(stored, "native", folder->native);
    return file_update(build_folder_file(&folder->layout), bytes_of(json_pretty(stored)));
}

const char *program_anchored(const char *program)
{
    return strchr(program, '/') ? path_join(path_cwd(), program) : program;
}

cJSON *environment_capture(void)
{
    cJSON *captured = cJSON_CreateObject();
    const StrList names = list_split(VARIABLES, " ");
    EACH (name, names) {
        const char *value = environment_get(*name);
        json_set_string(captured, *name,
                        value && str_among(*name, PATH_VARIABLES) ? program_anchored(value) : value);
    }
    return captured;
}

void environment_restore(const cJSON *captured)
{
    const StrList names = list_split(VARIABLES, " ");
    EACH (name, names) {
        if (json_string(captured, *name))
            setenv(*name, json_string(captured, *name), true);
        else
            unsetenv(*name);
    }
}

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
