#include "inspect/sides/build_system.h"

#include "adopt/wrapper/history.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAKE_FILES "GNUmakefile [Mm]akefile* Make.* *.mk *.mak *.make"
#define CMAKE_FILES "CMakeLists.txt *.cmake"

static const char *cmake_folder_above(const char *folder)
{
    for (; !str_equal(folder, "/"); folder = path_folder(folder))
        if (file_exists(path_join(folder, "CMakeCache.txt")))
            return folder;
    return NULL;
}

// A Make further up may hand flags down, so the outermost comes first.
static StrList make_folders(const char *top, const char *own)
{
    const char *outermost = own;
    for (const char *path = own; path_below(path, top) && !str_equal(path, "/"); path = path_folder(path))
        if (file_exists(path_join(path, "Makefile")) || file_exists(path_join(path, "GNUmakefile")))
            outermost = path;
    return LIST(outermost, own);
}

BuildSystem build_system_of(const Revision *revision)
{
    const Workspace *workspace = revision->scope->workspace;
    if (workspace->folder.layout.kind.has_rules)
        return (BuildSystem){0};
    BuildSystem system = {.cmake_folder = cmake_folder_above(workspace->folder.layout.root)};
    EACH (unit, workspace->units) {
        const CompileOrigin origin = unit->source ? history_origin(unit) : (CompileOrigin){0};
        if (origin.builder != BUILDER_MAKE)
            continue;
        system.make = origin.program;
        if (!system.make_folders.count)
            system.make_folders = make_folders(revision->snapshot.top, origin.folder);
        const char *target =
            str_or(origin.target, path_join(workspace->folder.layout.root, unit->call.output));
        ADD(&system.make_targets, path_relative(target, LAST(system.make_folders)));
    }
    if (system.cmake_folder)
        system.patterns = CMAKE_FILES;
    else if (system.make)
        system.patterns = MAKE_FILES;
    return system;
}

static bool copy_file(const char *path, const char *copy)
{
    struct stat status;
    Bytes content;
    // git sees a link or a file where the other side has a folder as the loss of all in it.
    if (lstat(copy, &status) == 0 && S_ISDIR(status.st_mode))
        folder_remove(copy);
    if (!file_remove(copy))
        return false;
    const char *link = file_link_target(path);
    if (link && *link != '/')
        return folder_make(path_folder(copy)) &&
               (symlink(link, copy) == 0 || fail_system("cannot make the link %s", copy));
    if (stat(path, &status) != 0 || !file_read(path, &content))
        return true;
    return file_replace(copy, content) &&
           (chmod(copy, status.st_mode) == 0 || fail_system("cannot set the mode of %s", copy));
}

bool build_system_overlay(StrList paths, const char *prefix)
{
    EACH (path, paths) {
        const char *copy = str_concat(prefix, *path);
        // A link of the revision's may lead out of the copy.
        if (path_below(path_real(path_folder(copy)), prefix) && !copy_file(*path, copy))
            return false;
    }
    return true;
}

bool build_system_export(const BuildSystem *system, const Snapshot *snapshot, const char *prefix)
{
    StrList local_settings = {0};
    EACH (path, snapshot->ignored)
        if (file_info(*path).is_regular && is_named_like(*path, system->patterns))
            ADD(&local_settings, *path);
    return snapshot_export(snapshot, prefix) && build_system_overlay(local_settings, prefix);
}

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

// Makefiles use $(PWD), which -C leaves as it is.
static const char *run_make(const char *make, const char *folder, StrList options, StrList targets)
{
    StrList argv = LIST("env", "-u", "MAKEFLAGS", "-u", "MAKEFILES", "LC_ALL=C", str_concat("PWD=", folder),
                        make, "-k", "-C", folder);
    list_extend(&argv, options);
    ADD(&argv, "--");
    list_extend(&argv, targets);
    return process_run(argv, NULL, OUTPUT_CAPTURE_BOTH).output;
}

static void add_dry_run(const char *prefix, const char *make, const char *folder, StrList targets,
                        ListedCalls *calls)
{
    StrList folders = LIST(str_concat(prefix, folder));
    const char *output = run_make(make, folders.items[0], LIST("-nw"), targets);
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

static ListedCalls calls_of_make(const char *prefix, const char *make, StrList folders, StrList targets)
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

static ListedCalls calls_of_cmake(const char *prefix, const char *build)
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

ListedCalls build_system_calls(const BuildSystem *system, const char *prefix)
{
    if (system->cmake_folder)
        return calls_of_cmake(prefix, system->cmake_folder);
    return calls_of_make(prefix, system->make, system->make_folders, system->make_targets);
}

static bool names_checkout(const char *commands, const char *prefix, const char *top)
{
    return strstr(str_replace(commands, str_concat(prefix, top), ""), top);
}

static void generate_with_make(const BuildSystem *system, const char *prefix, const char *top, StrList paths)
{
    const StrList folders = list_unique(system->make_folders);
    EACH (folder, folders) {
        StrList targets = {0};
        EACH (path, paths)
            if (!file_exists(str_concat(prefix, *path)))
                ADD(&targets, path_relative(*path, *folder), str_concat(prefix, *path));
        const char *copy = str_concat(prefix, *folder);
        if (targets.count && !names_checkout(run_make(system->make, copy, LIST("-n"), targets), prefix, top))
            run_make(system->make, copy, LIST("--eval=.DELETE_ON_ERROR:"), targets);
    }
}

bool build_system_has_fetched(const BuildSystem *system, const char *path)
{
    const char *rest =
        system->cmake_folder ? path_below(path, path_join(system->cmake_folder, "_deps")) : NULL;
    return rest && str_matches(rest, "^[^/]+-src/");
}

// A line of the trace is "FILE(LINE):  COMMAND(ARGUMENTS)".
static const char *declared_downloads(const char *trace)
{
    const StrList lines = list_split(trace, "\n");
    StrList calls = {0};
    EACH (line, lines) {
        const char *call = strstr(*line, "):  ");
        if (call && (strcasestr(call, " FetchContent_Declare(") || strcasestr(call, " CPMAddPackage(")))
            ADD(&calls, call);
    }
    return calls.count ? list_join(calls, "\n") : NULL;
}

// Only for Ninja is the output of a custom command a target.
static void build_outputs(const char *cmake, const char *build, const char *prefix, const char *top,
                          StrList targets)
{
    StrList argv = LIST(cmake, "--build", build, "--target");
    list_extend(&argv, targets);
    StrList dry_run = list_copy(argv);
    ADD(&dry_run, "--", "-n", "-v");
    const ProcessResult commands = process_run(dry_run, prefix, OUTPUT_CAPTURE_BOTH);
    if (commands.status || names_checkout(commands.output, prefix, top) ||
        !process_run(argv, prefix, OUTPUT_CAPTURE_BOTH).status)
        return;
    EACH (target, targets)
        (void)file_remove(path_join(build, *target));
}

static const char *generate_with_cmake(const BuildSystem *system, const char *prefix, const char *top,
                                       StrList paths)
{
    StrList argv = configure_command(prefix, system->cmake_folder);
    StrList outputs = {0};
    EACH (path, paths)
        if (build_system_has_fetched(system, *path))
            list_add_unique(&argv, "--trace-expand");
        else if (path_below(*path, system->cmake_folder))
            ADD(&outputs, path_below(*path, system->cmake_folder));
    const ProcessResult configured = process_run(argv, prefix, OUTPUT_CAPTURE_BOTH);
    if (configured.status)
        return NULL;
    const char *build = str_concat(prefix, system->cmake_folder);
    StrList targets = {0};
    EACH (output, outputs)
        if (!file_exists(path_join(build, *output)))
            ADD(&targets, *output);
    if (targets.count && folder_has(build, "build.ninja"))
        build_outputs(argv.items[0], build, prefix, top, targets);
    return declared_downloads(str_replace(configured.output, prefix, ""));
}

const char *build_system_generate(const BuildSystem *system, const char *prefix, const char *top,
                                  StrList paths)
{
    if (system->cmake_folder)
        return generate_with_cmake(system, prefix, top, paths);
    generate_with_make(system, prefix, top, paths);
    return NULL;
}
