#include "run/folder/build_folder.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "model/toolchain/launcher.h"
#include "model/toolchain/planner.h"
#include "rules/fresh/record.h"

#include <stdlib.h>
#include <string.h>

#define MEMORY_NAME "folder.json"
#define PATH_VARIABLES "NVCC CUDACXX CC CXX NVCC_CCBIN PKG_CONFIG CUDA_HOME CUDA_PATH"
#define SEARCH_VARIABLES                                                                                     \
    PATH_VARIABLES " PATH PKG_CONFIG_PATH PKG_CONFIG_LIBDIR CMAKE_PREFIX_PATH LIBRARY_PATH"
#define FLAG_VARIABLES "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS " NVCC_FLAG_VARIABLES
#define VARIABLES SEARCH_VARIABLES " " FLAG_VARIABLES

enum { FORMAT = 1 };

// A link to the folder moves with the project, and so does a copy of that link: it belongs to where it lies.
static const char *find_description(const char *build, const cJSON *stored)
{
    const char *remembered = path_join(path_real(build), json_string(stored, "description"));
    const char *named = path_join(path_cwd(), build);
    const char *way = str_or(json_string(stored, "through_link"), str_concat("../", path_name(remembered)));
    const char *beside = path_join(named, way);
    if (!str_equal(named, path_real(build)) && file_exists(beside))
        return path_join(path_real(path_folder(beside)), path_name(beside));
    // The folder lies outside a project that has moved.
    const char *here = path_join(path_cwd(), path_name(remembered));
    if (!file_exists(remembered) && file_exists(here))
        return here;
    return remembered;
}

// Returns whether any of `paths` has changed.
static bool move_paths(StrList paths, const char *old_root, const char *root)
{
    bool has_moved = false;
    EACH (path, paths) {
        const char *inside = path_below(*path, old_root);
        if (inside && file_exists(path_join(root, inside))) {
            *path = path_join(root, inside);
            has_moved = true;
        }
    }
    return has_moved;
}

// Tools that lay in the project have moved with it.
static void follow_move(cJSON *paths, const char *names, const char *old_root, const char *root)
{
    const StrList keys = list_split(names, " ");
    EACH (key, keys) {
        const char *value = str_or(json_string(paths, *key), "");
        const StrList folders = list_split(value, ":");
        StrList words = {0};
        if (move_paths(folders, old_root, root))
            json_set_string(paths, *key, list_join(folders, ":"));
        else if (shell_split(value, NULL, &words) && move_paths(words, old_root, root))
            json_set_string(paths, *key, shell_join(words));
    }
}

const char *build_folder_file(const Layout *layout)
{
    return layout_in_state(layout, MEMORY_NAME);
}

bool build_folder_exists(const char *path)
{
    return json_string(json_load(path_join(path, STATE_FOLDER "/" MEMORY_NAME)), "description");
}

bool build_folder_load(const char *build, BuildFolder *folder)
{
    cJSON *stored = json_load(path_join(build, STATE_FOLDER "/" MEMORY_NAME));
    const char *description = json_string(stored, "description");
    if (json_size(stored, "format") > FORMAT)
        return fail("a newer cuninja made the build folder %s", build) ||
               hint("upgrade, or choose another folder with -B");
    if (!description)
        stored = cJSON_CreateObject();
    *folder = (BuildFolder){.backend = backend_named(json_string(stored, "backend")),
                            .defines = json_section(stored, "defines"),
                            .environment = json_section(stored, "environment"),
                            .native = json_string(stored, "native"),
                            .install = install_options_from(json_get(stored, "install")),
                            .through_link = json_string(stored, "through_link")};
    if (!description)
        return true;
    folder->description = find_description(build, stored);
    const char *root = path_folder(folder->description);
    const char *old_root = str_or(json_string(stored, "root"), root);
    if (!str_equal(old_root, root)) {
        follow_move(folder->defines, "tools.nvcc tools.cc tools.cxx tools.ptxas tools.launcher tools.python",
                    old_root, root);
        follow_move(folder->environment, SEARCH_VARIABLES, old_root, root);
    }
    return true;
}

bool build_folder_save(const BuildFolder *folder)
{
    cJSON *stored = cJSON_CreateObject();
    cJSON_AddNumberToObject(stored, "format", FORMAT);
    json_set_string(stored, "description", path_relative(folder->description, folder->layout.build));
    json_set_string(stored, "through_link", folder->through_link);
    json_set_string(stored, "root", folder->layout.root);
    json_set_string(stored, "backend", folder->backend->name);
    json_set(stored, "defines", cJSON_Duplicate(folder->defines, true));
    json_set(stored, "environment", cJSON_Duplicate(folder->environment, true));
    json_set_string(stored, "native", folder->native);
    if (folder->install.prefix)
        json_set(stored, "install", install_options_json(&folder->install));
    return file_update(build_folder_file(&folder->layout), bytes_of(json_pretty(stored)));
}

// A program's name as it is, or its path made absolute, so that it means the same in any folder.
static const char *program_anchored(const char *program)
{
    if (!strchr(program, '/'))
        return program;
    StrList words = {0};
    if (file_exists(program) || !shell_split(program, NULL, &words) || words.count < 2)
        return path_join(path_cwd(), program);
    // A compiler with a launcher or with arguments.
    EACH (word, words)
        if (strchr(*word, '/') && **word != '/' && file_exists(*word))
            *word = path_join(path_cwd(), *word);
    return shell_join(words);
}

cJSON *environment_capture(void)
{
    cJSON *captured = cJSON_CreateObject();
    const StrList names = list_split(VARIABLES, " ");
    EACH (name, names) {
        const char *value = environment_get(*name);
        if (value && str_among(*name, PATH_VARIABLES))
            value = program_anchored(value);
        json_set_string(captured, *name, value);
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

bool environment_update(cJSON *captured)
{
    StrList names = list_split(FLAG_VARIABLES, " ");
    // Under Ninja or Make, it is not known where a relative path starts.
    const char *compiler = str_or(getenv("NVCC_CCBIN"), "");
    if (str_equal(compiler, program_anchored(compiler)))
        ADD(&names, "NVCC_CCBIN");
    bool has_changed = false;
    EACH (name, names) {
        if (!getenv(*name) || str_equal(environment_get(*name), json_string(captured, *name)))
            continue;
        json_set_string(captured, *name, environment_get(*name));
        has_changed = true;
    }
    return has_changed;
}

bool environment_follow_path(BuildFolder *folder)
{
    const char *present = environment_get("PATH");
    if (!present || str_equal(present, json_string(folder->environment, "PATH")))
        return false;
    const Record rules = record_read(layout_rules_record(&folder->layout));
    EACH (seen, rules.seen) {
        if (seen->kind != SEEN_WRAPPER)
            continue;
        const char *identity = launcher_identity(seen->name);
        if (str_equal(identity, seen->value))
            continue;
        const cJSON *own_environment = environment_capture();
        environment_restore(folder->environment);
        const bool path_decides = !str_equal(identity, launcher_identity(seen->name));
        environment_restore(own_environment);
        if (path_decides) {
            json_set_string(folder->environment, "PATH", json_string(own_environment, "PATH"));
            return true;
        }
    }
    return false;
}

static bool choose_remote(Scope *scope, const cJSON *tools, const cJSON *defines, bool *remote)
{
    const char *given = json_string(defines, "tools.remote");
    if (!given)
        return expand_switch(scope, json_get(tools, "remote"), remote);
    *remote = str_equal(as_switch(given), "true");
    return str_among(as_switch(given), "true false") ||
           fail("-D tools.remote takes true or false, not \"%s\"", given);
}

bool tools_choose(Scope *scope, const cJSON *defines, const char *cache_folder, Toolchain *toolchain)
{
    const cJSON *tools = scope ? json_get(scope->document->root, "tools") : NULL;
    const char *chosen[PROGRAM_COUNT] = {0};
    const cJSON *origins[PROGRAM_COUNT] = {0};
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        chosen[i] = json_string(defines, str_concat("tools.", program_keys[i]));
        if (chosen[i])
            continue;
        origins[i] = json_get(tools, program_keys[i]);
        if (origins[i] && !expand_string(scope, origins[i], &chosen[i]))
            return false;
    }
    Program culprit = PROGRAM_NVCC;
    if (toolchain_find(chosen, cache_folder, toolchain, &culprit))
        return choose_remote(scope, tools, defines, &toolchain->launcher_is_remote) &&
               env_flags_read(defines, &toolchain->env_flags, &toolchain->planner.programs);
    if (!scope)
        return false;
    if (origins[culprit])
        return document_blame(scope->document, origins[culprit]);
    // A tool that the description does not name is still one that it needs.
    return document_blame(scope->document, tools ? tools : scope->document->root);
}

StrList defines_apply(cJSON *defines, StrList settings, StrList forgotten)
{
    StrList names = {0};
    EACH (name, forgotten)
        json_set_string(defines, *name, NULL);
    EACH (setting, settings) {
        const char *value = strchr(*setting, '=') + 1;
        ADD(&names, str_copy(*setting, strcspn(*setting, "=")));
        if (str_starts(*setting, "tools."))
            value = program_anchored(value);
        json_set_string(defines, LAST(names), value);
    }
    return names;
}
