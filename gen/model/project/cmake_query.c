#include "model/project/cmake_query.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "base/template.h"

#include <string.h>
#include <unistd.h>

#define API_FOLDER "build/.cmake/api/v1"

StrList cmake_environment(void)
{
    StrList settings = {0};
    for (char **setting = environ; *setting; setting++) {
        const char *name = str_copy(*setting, strcspn(*setting, "="));
        const bool is_hint = str_matches(name, "^CMAKE_[A-Z]+_PATH$|_(ROOT|HOME)$|_(INCLUDE|LIBRARY)?DIR$");
        // CMAKE_PREFIX_PATH is among the build folder's own variables.
        if (is_hint && !str_equal(name, "CMAKE_PREFIX_PATH") && !str_matches(name, "^(XDG|CUNINJA)_"))
            ADD(&settings, str_duplicate(*setting));
    }
    list_sort(&settings);
    return settings;
}

static const char *quoted(const char *text)
{
    return str_format("\"%s\"", str_escape(text, "\\\"$"));
}

static void add_search(Buffer *text, const CmakeSearch *search)
{
    const StrList variables = search->variables;
    const char *components = list_join(search->components, " ");
    for (size_t i = 0; i < variables.count; i += 2)
        buffer_format(text, "set(%s %s)\n", variables.items[i], quoted(variables.items[i + 1]));
    StrList arguments = LIST(search->name, search->version);
    if (search->components.count)
        ADD(&arguments, "COMPONENTS", components);
    buffer_format(text, "find_package(%s)\ncuninja_report(%s %s)\n", list_join(arguments, " "), search->name,
                  components);
    for (size_t i = 0; i < variables.count; i += 2)
        buffer_format(text, "unset(%s)\n", variables.items[i]);
}

static const char *project_text(const CmakeQuery *query)
{
    Buffer searches = {0};
    EACH (search, query->searches)
        add_search(&searches, search);
    StrList values = LIST("searches", buffer_text(&searches), "only", quoted(str_or(query->only, "")));
    if (query->toolchain->programs[PROGRAM_CC])
        ADD(&values, "languages", "C CXX", "sources", "user.c user.cpp");
    else
        ADD(&values, "languages", "CXX", "sources", "user.cpp");
    return template_fill(template_find_packages, values);
}

static void add_compiler(StrList *command, const char *language, StrList compiler, StrList flags)
{
    StrList all = list_tail(compiler, 1);
    list_extend(&all, flags);
    ADD(command, str_format("-DCMAKE_%s_COMPILER=%s", language, compiler.items[0]),
        str_format("-DCMAKE_%s_FLAGS=%s", language, shell_join(all)));
}

static StrList cmake_arguments(const Toolchain *toolchain)
{
    const EnvFlags *env = &toolchain->env_flags;
    const char *toolkit = path_folder(path_folder(toolchain->programs[PROGRAM_NVCC]));
    StrList arguments = LIST("-G", program_on_path("ninja") ? "Ninja" : "Unix Makefiles", "-Wno-dev",
                             "--no-warn-unused-cli", "-DCMAKE_BUILD_TYPE=Release");
    if (toolchain->programs[PROGRAM_CC])
        add_compiler(&arguments, "C", toolchain_command(toolchain, PROGRAM_CC), env->c);
    add_compiler(&arguments, "CXX", toolchain_command(toolchain, PROGRAM_CXX), env->cxx);
    add_compiler(&arguments, "CUDA", LIST(toolchain->programs[PROGRAM_NVCC]), env->cuda);
    ADD(&arguments, str_concat("-DCMAKE_EXE_LINKER_FLAGS=", shell_join(env->link)),
        str_concat("-DCMAKE_CUDA_HOST_COMPILER=", toolchain->programs[PROGRAM_CXX]),
        str_concat("-DCUDAToolkit_ROOT=", toolkit), str_concat("-DCUDA_TOOLKIT_ROOT_DIR=", toolkit));
    return arguments;
}

// With the remembered variables in place of the present ones, and apart from any Make that runs this.
static StrList clean_start(const CmakeQuery *query)
{
    StrList command = LIST("env", "-u", "MAKEFLAGS", "-u", "MAKEFILES");
    const StrList present = cmake_environment();
    EACH (setting, present)
        ADD(&command, "-u", str_copy(*setting, strcspn(*setting, "=")));
    list_extend(&command, query->environment);
    return command;
}

static const char *work_file(const Probe *probe, const char *name)
{
    return path_join(str_or(probe->scratch, probe->folder), name);
}

static StrList told(const Probe *probe, const char *name, const char *separators)
{
    return list_split(str_or(file_text(work_file(probe, name)), ""), separators);
}

static void add_fragments(StrList *words, const cJSON *fragments)
{
    const cJSON *fragment = NULL;
    cJSON_ArrayForEach (fragment, fragments)
        shell_split(str_or(json_string(fragment, "fragment"), ""), NULL, words);
}

static StrList compile_words(const cJSON *group)
{
    StrList words = {0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_get(group, "defines"))
        ADD(&words, str_concat("-D", str_or(json_string(item, "define"), "")));
    cJSON_ArrayForEach (item, json_get(group, "includes"))
        ADD(&words, str_concat(json_bool(item, "isSystem") ? "-isystem" : "-I",
                               str_or(json_string(item, "path"), "")));
    add_fragments(&words, json_get(group, "compileCommandFragments"));
    return words;
}

static void add_user(cJSON *usage, const cJSON *target)
{
    const cJSON *group = NULL;
    cJSON_ArrayForEach (group, json_get(target, "compileGroups"))
        json_set_strings(usage, str_or(json_string(group, "language"), ""), compile_words(group));
    StrList link = {0};
    add_fragments(&link, json_get(json_get(target, "link"), "commandFragments"));
    if (link.count)
        json_set_strings(usage, "link", link);
}

static void read_users(const Probe *probe, cJSON *usages)
{
    Map targets = {0}; // by the names of their users
    const StrList words = told(probe, "users", " \n");
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        map_put(&targets, str_concat("host-", words.items[i]), words.items[i + 1]);
        map_put(&targets, str_concat("cuda-", words.items[i]), words.items[i + 1]);
    }
    const char *folder = work_file(probe, API_FOLDER "/reply");
    const StrList files = folder_names(folder);
    EACH (file, files) {
        const cJSON *user = json_load(path_join(folder, *file));
        const char *target = map_get(&targets, str_or(json_string(user, "name"), ""));
        if (target)
            add_user(json_section(usages, target), user);
    }
}

static bool refuse(const Probe *probe, const char *output)
{
    enum { MOST_LINES = 12 };
    const StrList all = list_split(str_or(strstr(output, "CMake Error"), output), "\n");
    StrList lines = {0};
    for (size_t i = 0; i < all.count && i < MOST_LINES && !(i && str_starts(all.items[i], "-- ")); i++)
        ADD(&lines, all.items[i]);
    return fail("cmake has failed:\n%s", list_join(lines, "\n")) ||
           hint("%s has all that it printed", probe_log(probe));
}

static bool run_cmake(const CmakeQuery *query, Probe *probe, StrList command, cJSON *answer)
{
    if (!probe_begin(probe) ||
        !file_write(work_file(probe, "CMakeLists.txt"), bytes_of(project_text(query))) ||
        !file_write(work_file(probe, API_FOLDER "/query/codemodel-v2"), bytes_of("")))
        return false;
    ADD(&command, "-S", work_file(probe, "."), "-B", work_file(probe, "build"));
    const ProcessResult result = probe_run(probe, command);
    // The fault may be that of a target which nothing uses.
    const bool has_searched = strstr(result.output, "-- Configuring done") && !query->only;
    if (result.status && !has_searched)
        return refuse(probe, result.output);
    json_set_strings(answer, "found", told(probe, "found", "\n"));
    json_set_strings(answer, "targets", told(probe, "targets", ";\n"));
    json_set_strings(answer, "implicit_folders", told(probe, "implicit-folders", ";\n"));
    json_set_string(answer, "default_standard", list_join(told(probe, "default-standard", "\n"), ""));
    EACH (search, query->searches) {
        json_set_strings(json_section(answer, "reasons"), search->name,
                         told(probe, str_concat(search->name, ".why"), "\n"));
        json_set_strings(json_section(answer, "targets_after"), search->name,
                         told(probe, str_concat(search->name, ".targets"), ";\n"));
    }
    if (!result.status)
        read_users(probe, json_section(answer, "usages"));
    return probe_finish(probe, answer);
}

// Where its own path needs quotes, cmake misreads the compiler's output, and loses libraries without a word.
static bool run_in_plain_folder(const CmakeQuery *query, Probe probe, StrList command, cJSON *answer)
{
    if (shell_is_plain(probe.folder))
        return run_cmake(query, &probe, command, answer);
    const char *temporary = folder_make_temporary();
    if (!temporary)
        return false;
    probe.scratch = path_real(temporary);
    const bool ok = run_cmake(query, &probe, command, answer);
    folder_remove(temporary);
    return ok;
}

bool cmake_ask(const CmakeQuery *query, Probe probe, CmakeAnswer *answer)
{
    const char *program = program_on_path("cmake");
    if (!program)
        return fail("cannot find cmake, which finds the \"cmake_packages\"") ||
               hint("install CMake 3.21 or later, and run `cuninja gen`");
    const StrList arguments = cmake_arguments(query->toolchain);
    StrList parts = LIST(probe.question, program, project_text(query), hash_list(arguments),
                         hash_list(query->environment));
    const StrList searched = LIST("PATH", "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR");
    EACH (variable, searched)
        ADD(&parts, str_or(environment_get(*variable), ""));
    probe.question = hash_list(parts);
    const cJSON *json = query->is_forced ? NULL : probe_recall(&probe);
    if (!json) {
        StrList command = clean_start(query);
        ADD(&command, program);
        list_extend(&command, arguments);
        cJSON *fresh = cJSON_CreateObject();
        if (!run_in_plain_folder(query, probe, command, fresh))
            return false;
        json = fresh;
    }
    *answer = (CmakeAnswer){json_strings(json, "found"),
                            json_strings(json, "targets"),
                            json_strings(json, "implicit_folders"),
                            str_or(json_string(json, "default_standard"), ""),
                            probe_log(&probe),
                            json};
    return true;
}

StrList cmake_targets_after(const CmakeAnswer *answer, const char *package)
{
    return json_strings(json_get(answer->json, "targets_after"), package);
}

StrList cmake_reasons(const CmakeAnswer *answer, const char *package)
{
    return json_strings(json_get(answer->json, "reasons"), package);
}

bool cmake_usage(const CmakeAnswer *answer, const char *target, CmakeUsage *usage)
{
    const cJSON *json = json_get(json_get(answer->json, "usages"), target);
    *usage = (CmakeUsage){json_strings(json, "C"),    json_strings(json, "CXX"), json_strings(json, "CUDA"),
                          json_strings(json, "link"), json_get(json, "C"),       json_get(json, "CUDA")};
    return json;
}
