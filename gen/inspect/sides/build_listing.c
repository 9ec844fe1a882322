// Asking Make and CMake for the nvcc calls of a build, without running it.
#include "inspect/sides/build_files.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"

#include <ctype.h>
#include <string.h>

// `words` follow nvcc's name. Options files are read from `folder`, which is in the copy.
static void add_call(const char *prefix, const char *folder, StrList words, ListedCalls *calls)
{
    NvccArgs args = {0};
    FOLDER_VISIT(visit, folder);
    if (!visit.is_inside || !nvcc_args_parse(words, &args, &(StrList){0}))
        return;
    EACH (arg, args) {
        arg->value = str_replace(arg->value, prefix, "");
        arg->words = list_copy(arg->words);
        EACH (word, arg->words)
            *word = str_replace(*word, prefix, "");
    }
    folder = str_replace(folder, prefix, "");
    const NvccArg *output = nvcc_args_find(args, NVCC_OUTPUT);
    const NvccArg *language = nvcc_args_find(args, NVCC_LANGUAGE);
    if (nvcc_args_find(args, NVCC_UNSPLIT_MODE))
        return;
    EACH (arg, args)
        if (arg->role == NVCC_INPUT &&
            (str_ends(arg->value, ".cu") || (language && str_equal(language->value, "cu"))))
            PUSH(calls, {folder, path_join(folder, arg->value),
                         output ? path_join(folder, output->value) : NULL, args});
}

// A line may hold several commands, and `cd` among them.
static void add_line(const char *prefix, const char *folder, const char *line, ListedCalls *calls)
{
    StrList words = {0};
    if (!strstr(line, "nvcc") || !shell_split(str_replace(line, "; ", " ; "), NULL, &words))
        return;
    ADD(&words, ";");
    StrList command = {0};
    EACH (word, words) {
        if (!str_among(*word, "; && || | > 2> 2>&1")) {
            ADD(&command, *word);
            continue;
        }
        if (command.count == 2 && str_equal(command.items[0], "cd"))
            folder = path_join(folder, command.items[1]);
        size_t first = 0;
        for (size_t i = 0; i < command.count && *command.items[i] != '-'; i++)
            if (str_ends(command.items[i], "nvcc"))
                first = i + 1;
        if (first && !str_among(command.items[0], "echo printf"))
            add_call(prefix, folder, list_tail(command, first), calls);
        command = (StrList){0};
    }
}

static void add_dry_run(const char *prefix, const char *make, const char *folder, StrList targets,
                        ListedCalls *calls)
{
    StrList folders = LIST(str_concat(prefix, folder));
    StrList argv = LIST("env", "-u", "MAKEFLAGS", "-u", "MAKEFILES", "LC_ALL=C", make, "-nkw", "-C",
                        folders.items[0], "--");
    list_extend(&argv, targets);
    const char *output = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH).output;
    const StrList lines = list_split(str_replace(output, "\\\n", " "), "\n");
    EACH (line, lines) {
        const char *entered = strstr(*line, ": Entering directory '");
        if (entered)
            ADD(&folders, str_copy(strchr(entered, '\'') + 1, strlen(strchr(entered, '\'')) - 2));
        else if (strstr(*line, ": Leaving directory '") && folders.count > 1)
            folders.count--;
        else
            add_line(prefix, LAST(folders), *line, calls);
    }
}

ListedCalls calls_of_make(const char *prefix, const char *make, StrList folders, StrList targets)
{
    ListedCalls calls = {0};
    add_dry_run(prefix, make, folders.items[0], (StrList){0}, &calls);
    add_dry_run(prefix, make, LAST(folders), targets, &calls);
    return calls;
}

// What FetchContent has downloaded is used again.
static void add_fetched_sources(const char *build, StrList *argv)
{
    const StrList names = folder_names(path_join(build, "_deps"));
    ADD(argv, "-DFETCHCONTENT_FULLY_DISCONNECTED=ON");
    EACH (name, names) {
        if (!str_ends(*name, "-src"))
            continue;
        char *upper = str_copy(*name, strlen(*name) - strlen("-src"));
        for (char *c = upper; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        ADD(argv, str_format("-DFETCHCONTENT_SOURCE_DIR_%s=%s/_deps/%s", upper, build, *name));
    }
}

static StrList configure_command(const char *prefix, const char *build)
{
    StrList argv = LIST("cmake", "-B", str_concat(prefix, build));
    const StrList lines = file_lines(path_join(build, "CMakeCache.txt"));
    EACH (line, lines) {
        const char *value = strchr(*line, '=');
        if (!value || strchr("#/", **line))
            continue;
        const char *name = str_copy(*line, (size_t)(value++ - *line));
        if (str_equal(name, "CMAKE_COMMAND:INTERNAL"))
            argv.items[0] = value;
        else if (str_equal(name, "CMAKE_HOME_DIRECTORY:INTERNAL"))
            ADD(&argv, "-S", str_concat(prefix, path_real(value)));
        else if (str_equal(name, "CMAKE_GENERATOR:INTERNAL"))
            ADD(&argv, "-G", value);
        else if (!str_ends(name, ":INTERNAL") && !str_ends(name, ":STATIC"))
            ADD(&argv, str_format("-D%s=%s%s", name, path_below(value, build) ? prefix : "", value));
    }
    add_fetched_sources(build, &argv);
    ADD(&argv, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    return argv;
}

ListedCalls calls_of_cmake(const char *prefix, const char *build)
{
    ListedCalls calls = {0};
    if (process_run(configure_command(prefix, build), prefix, OUTPUT_CAPTURE_BOTH).status)
        return calls;
    const cJSON *list = json_load(str_format("%s%s/compile_commands.json", prefix, build));
    for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next)
        if (json_string(entry, "directory") && json_string(entry, "command"))
            add_line(prefix, json_string(entry, "directory"), json_string(entry, "command"), &calls);
    return calls;
}
