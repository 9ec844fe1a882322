#include "adopt/wrapper/history.h"

#include "adopt/wrapper/make_target.h"
#include "adopt/wrapper/toolkit_folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/json.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/guard/delivery.h"

#include <stdlib.h>

// Holds a folder of the user's cache, with a note for each of the wrapper's folders.
#define COMMAND_VARIABLE "CUNINJA_COMMAND"
#define ORIGIN "origin"
#define LINKS "links"

static const char *const builder_names[] = {
    [BUILDER_UNKNOWN] = "", [BUILDER_MAKE] = "make", [BUILDER_NINJA] = "ninja", [BUILDER_CARGO] = "cargo"};

bool history_start_command(StrList command)
{
    const char *home = toolkit_folders_home();
    if (!home)
        return false;
    StrList words = LIST(path_cwd());
    list_extend(&words, command);
    const char *name = str_format("%s/commands/%s", path_folder(home), hash_list(words));
    return setenv(COMMAND_VARIABLE, name, true) == 0 || fail_system("cannot set " COMMAND_VARIABLE);
}

const char *history_command(void)
{
    return environment_get(COMMAND_VARIABLE);
}

StrList history_folders(void)
{
    StrList folders = {0};
    const StrList names = history_command() ? folder_names(history_command()) : (StrList){0};
    EACH (name, names)
        if (**name != '.')
            ADD(&folders, file_text(path_join(history_command(), *name)));
    return folders;
}

static Origin present_origin(void)
{
    Origin origin = {.command = history_command()};
    // A build script may run Make in turn, but Cargo decides whether it does.
    if (environment_get("CARGO_MANIFEST_DIR") && environment_get("OUT_DIR")) {
        origin.builder = BUILDER_CARGO;
        origin.folder = environment_get("OUT_DIR");
        return origin;
    }
    const pid_t driver = build_driver();
    if (!driver)
        return origin;
    origin.builder = str_starts(process_name(driver), "ninja") ? BUILDER_NINJA : BUILDER_MAKE;
    origin.program = path_real(str_format("/proc/%d/exe", (int)driver));
    origin.folder = path_real(str_format("/proc/%d/cwd", (int)driver));
    if (origin.builder == BUILDER_MAKE && make_recipe_target())
        origin.target = path_join(origin.folder, make_recipe_target());
    return origin;
}

static bool write_origin(const Unit *unit, Origin origin)
{
    cJSON *note = cJSON_CreateObject();
    json_set_string(note, "command", origin.command);
    json_set_string(note, "builder", builder_names[origin.builder]);
    json_set_string(note, "program", origin.program);
    json_set_string(note, "folder", origin.folder);
    json_set_string(note, "target", origin.target);
    cJSON_AddBoolToObject(note, "intermediate", origin.is_intermediate);
    return file_replace(delivery_file(unit, ORIGIN), bytes_of(json_text(note)));
}

bool history_note_compile(const Layout *layout, const Unit *unit)
{
    // A build may run with a home folder that it cannot write to.
    if (history_command())
        (void)file_update(path_join(history_command(), hash_name(layout->build)), bytes_of(layout->build));
    return write_origin(unit, present_origin());
}

bool history_note_intermediate(const Unit *unit)
{
    Origin origin = history_origin(unit);
    origin.is_intermediate = true;
    return write_origin(unit, origin);
}

Origin history_origin(const Unit *unit)
{
    const char *path = delivery_file(unit, ORIGIN);
    const cJSON *note = json_load(path);
    Origin origin = {.command = json_string(note, "command"),
                     .program = json_string(note, "program"),
                     .folder = json_string(note, "folder"),
                     .target = json_string(note, "target"),
                     .is_intermediate = json_bool(note, "intermediate"),
                     .date = file_info(path).modified};
    for (size_t i = 0; origin.folder && i < COUNT(builder_names); i++)
        if (str_equal(builder_names[i], json_string(note, "builder")))
            origin.builder = (Builder)i;
    return origin;
}

bool history_note_link(const Layout *layout, Link link)
{
    const char *path = layout_in_state(layout, path_join(LINKS, hash_name(link.output)));
    if (!link.targets.count)
        return file_remove(path);
    cJSON *note = cJSON_CreateObject();
    json_set_string(note, "output", path_relative(link.output, layout->root));
    json_set_strings(note, "targets", link.targets);
    return file_update(path, bytes_of(json_text(note)));
}

StrList history_links_of(const Layout *layout, const char *target)
{
    StrList outputs = {0};
    const char *folder = layout_in_state(layout, LINKS);
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const cJSON *note = json_load(path_join(folder, *name));
        if (json_string(note, "output") && list_has(json_strings(note, "targets"), target))
            ADD(&outputs, path_join(layout->root, json_string(note, "output")));
    }
    return outputs;
}
