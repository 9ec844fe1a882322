#include "watch/watch_list.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/make_args.h"
#include "model/toolchain/plan.h"
#include "model/unit/manifest.h"
#include "rules/fresh/disk.h"
#include "rules/fresh/reads.h"
#include "run/step/generated.h"

#include <string.h>

#define SOURCE_EXTENSIONS ".cu .cuh .c .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .inc .inl .ipp .tpp .tcc .s .S"
#define MAKEFILES "GNUmakefile makefile Makefile"
#define BUILD_FILES MAKEFILES " CMakeLists.txt meson.build setup.py pyproject.toml Cargo.toml build.rs"
#define BUILD_EXTENSIONS ".mk .mak .make .cmake .f .f90 .F90 .rs"

static const char *pattern_for(const char *folder, const char *name)
{
    return str_format("%s/*%s", folder, path_extension(name));
}

bool watch_list_covers(const WatchList *watch_list, const char *folder, const char *name)
{
    if (name_is_scratch(name))
        return false;
    const char *extension = path_extension(name);
    if (str_among(extension, SOURCE_EXTENSIONS) || str_ends(folder, PINS_ENDING))
        return true;
    if (str_equal(extension, ".ptx") && strstr(str_concat(folder, "/"), "/" PINS_FOLDER "/"))
        return true;
    if (watch_list->is_users_build &&
        (str_among(name, BUILD_FILES) || str_among(extension, BUILD_EXTENSIONS)))
        return true;
    return map_get(&watch_list->globbed, pattern_for(folder, name));
}

static void add_names(WatchList *watch_list, const char *path)
{
    const StrList parts = list_split(path, "/");
    EACH (part, parts)
        map_add(&watch_list->names, *part);
}

static Input *input_at(WatchList *watch_list, const char *path)
{
    Input *input = map_get(&watch_list->by_path, path);
    if (input)
        return input;
    input = NEW(Input);
    *input = (Input){str_duplicate(path), .signature = file_signature(path)};
    map_put(&watch_list->by_path, input->path, input);
    PUSH(&watch_list->inputs, input);
    add_names(watch_list, path);
    // A write shows only in the folder that really holds the file.
    if (file_link_target(path)) {
        add_names(watch_list, path_real(path));
        ADD(&watch_list->folders, path_folder(path_real(path)));
    }
    return input;
}

void watch_list_add_file(WatchList *watch_list, const char *path)
{
    input_at(watch_list, path);
}

static void add_recorded(WatchList *watch_list, const char *path, const Seen *seen, bool is_of_last_build)
{
    Input *input = input_at(watch_list, path);
    input->is_recorded = true;
    if (str_equal(input->signature, seen->value))
        return;
    input->is_behind = true;
    if (is_of_last_build)
        input->was_overtaken = true;
}

// A command that lists a folder is after more files of the kinds that it holds.
static void add_patterns(WatchList *watch_list, const char *folder)
{
    const StrList names = names_that_count(folder);
    EACH (name, names)
        if (*path_extension(*name))
            map_add(&watch_list->globbed, pattern_for(folder, *name));
}

static void add_seen(WatchList *watch_list, const Layout *layout, const Seen *seen, bool is_of_last_build)
{
    const char *path = path_join(layout->root, seen->name);
    const bool is_ptx = str_ends(path, ".ptx");
    const bool is_built = path_below(path, layout->build);
    switch (seen->kind) {
    case SEEN_EDITABLE:
        if (is_ptx)
            input_at(watch_list, path)->editable_in = layout;
        else
            map_add(&watch_list->outputs, str_duplicate(path));
        break;
    case SEEN_OUTPUT:
        if (file_exists(path_join(layout->root, generated_ledger(layout, seen->name)))) {
            add_recorded(watch_list, path, seen, is_of_last_build);
            input_at(watch_list, path)->is_generated = true;
        }
        if (!is_built || is_ptx)
            map_add(&watch_list->outputs, str_duplicate(path));
        break;
    case SEEN_PROBE:
        if (!map_get(&watch_list->names, path_name(path)))
            add_names(watch_list, seen->name);
        break;
    case SEEN_FOLDER:
        if (!is_built)
            ADD(&watch_list->folders, str_duplicate(path));
        break;
    case SEEN_LISTING:
        ADD(&watch_list->folders, str_duplicate(path));
        add_patterns(watch_list, path);
        break;
    case SEEN_INPUT:
    case SEEN_HEADER:
        if (!is_built || is_ptx)
            add_recorded(watch_list, path, seen, is_of_last_build);
        break;
    default:
        break;
    }
}

static void add_step(WatchList *watch_list, const Layout *layout, const char *path, Map *installed)
{
    const bool is_of_last_build = file_info(path).changed >= watch_list->start;
    ArenaMark *mark = arena_mark();
    const Record record = record_read(path);
    arena_keep(mark);
    EACH (seen, record.seen) {
        if (map_get(installed, seen->name))
            continue;
        if (!path_is_installed(seen->name)) {
            add_seen(watch_list, layout, seen, is_of_last_build);
            continue;
        }
        // A file of the user's can still shadow it.
        map_add(installed, str_duplicate(seen->name));
        map_add(&watch_list->names, str_duplicate(path_name(seen->name)));
    }
    arena_release(mark);
}

static void add_rules(WatchList *watch_list, const Layout *layout)
{
    const Record record = record_read(path_join(layout->root, layout_rules_record(layout)));
    Map listed = {0};
    EACH (seen, record.seen) {
        const char *path = path_join(layout->root, seen->name);
        if (seen->kind != SEEN_INPUT || path_is_installed(path))
            continue;
        if (file_info(path).is_folder) {
            ADD(&watch_list->folders, path);
            map_add(&listed, path);
        } else {
            add_seen(watch_list, layout, seen, false);
        }
    }
    EACH (input, watch_list->inputs) {
        const char *path = (*input)->path;
        const bool is_telling = *path_extension(path) && !str_equal(path_name(path), "cuninja.json");
        if (is_telling && map_get(&listed, path_folder(path)))
            map_add(&watch_list->globbed, pattern_for(path_folder(path), path));
    }
}

void watch_list_add_build(WatchList *watch_list, const Layout *layout)
{
    map_add(&watch_list->outputs, layout->build);
    const char *steps = path_join(layout->root, layout_in_state(layout, "steps"));
    const StrList names = folder_names(steps);
    Map installed = {0};
    EACH (name, names)
        if (str_ends(*name, RECORD_EXTENSION))
            add_step(watch_list, layout, path_join(steps, *name), &installed);
    add_rules(watch_list, layout);
    FOLDER_VISIT(visit, layout->root);
    if (layout->kind.has_rules || !visit.is_inside)
        return;
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units)
        if (unit->call.output)
            map_add(&watch_list->outputs, path_join(layout->root, unit->call.output));
}

static void follow_includes(WatchList *watch_list, const char *path, StrList folders, Map *followed)
{
    const bool is_users = !path_is_installed(path) && !strstr(path, "/" STATE_FOLDER "/");
    if (!is_users || file_info(path).is_folder || !map_add(followed, path))
        return;
    input_at(watch_list, path);
    if (!file_exists(path) || !str_among(path_extension(path), SOURCE_EXTENSIONS))
        return;
    const StrList names = includes_of_source(path);
    EACH (name, names) {
        follow_includes(watch_list, path_join(path_real(path_folder(path)), *name), folders, followed);
        EACH (folder, folders)
            follow_includes(watch_list, path_join(*folder, *name), folders, followed);
    }
}

void watch_list_add_failure(WatchList *watch_list, const Failure *failure)
{
    Map followed = {0};
    const StrList folders = list_unique(failure->folders);
    list_extend(&watch_list->folders, folders);
    EACH (path, failure->inputs)
        follow_includes(watch_list, *path, folders, &followed);
}

// With the files that it includes by a plain name. Make looks for those from `folder`.
static void add_makefile(WatchList *watch_list, const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    if (map_get(&watch_list->by_path, path) || file_info(path).is_folder)
        return;
    input_at(watch_list, path);
    const StrList lines = file_lines(path);
    EACH (line, lines) {
        const StrList words = list_split(*line, " \t");
        if (!words.count || !str_among(words.items[0], "include -include sinclude") || strchr(*line, '$'))
            continue;
        for (size_t i = 1; i < words.count && *words.items[i] != '#'; i++)
            if (!str_ends(words.items[i], ".d") && !strstr(words.items[i], STATE_FOLDER))
                add_makefile(watch_list, folder, words.items[i]);
    }
}

StrList command_places(StrList command)
{
    StrList places = LIST(path_cwd());
    StrList folders = make_args_parse(command).folders;
    // CMake's.
    ADD(&folders, argv_value(command, "--build"));
    EACH (folder, folders)
        if (**folder)
            list_add_unique(&places, path_real(*folder));
    return places;
}

void watch_list_add_command(WatchList *watch_list, StrList command)
{
    const StrList folders = command_places(command);
    StrList makefiles = list_split(MAKEFILES, " ");
    list_extend(&makefiles, make_args_parse(command).makefiles);
    StrList scripts = {0};
    EACH (word, command)
        if (str_among(path_extension(*word), ".sh .py"))
            ADD(&scripts, *word);
    EACH (folder, folders) {
        ADD(&watch_list->trees, *folder);
        EACH (name, makefiles)
            add_makefile(watch_list, *folder, *name);
    }
    EACH (script, scripts)
        input_at(watch_list, path_join(folders.items[0], *script));
}
