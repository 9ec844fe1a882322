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
#include <string.h>

// Holds a folder of the user's cache, with a note for each of the wrapper's folders.
#define COMMAND_VARIABLE "CUNINJA_COMMAND"
#define ORIGIN "origin"
#define STAMPS "stamps"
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
    return environment_set(COMMAND_VARIABLE, name);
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

static const char *folder_of(pid_t process)
{
    return path_real(str_format("/proc/%d/cwd", (int)process));
}

// Each Make has told the process that it started.
static StrList targets_above(pid_t child)
{
    StrList targets = {0};
    for (pid_t parent = process_parent(child); parent > 1; child = parent, parent = process_parent(child)) {
        if (!str_among(process_name(parent), "make gmake"))
            continue;
        const StrList variables = process_strings(child, "environ");
        EACH (variable, variables) {
            const char *colon = str_starts(*variable, "CUNINJA_RECIPE=") ? strchr(*variable, ':') : NULL;
            if (colon && colon[1])
                ADD(&targets, path_join(folder_of(parent), colon + 1));
        }
    }
    return targets;
}

static CompileOrigin present_origin(void)
{
    CompileOrigin origin = {.command = history_command()};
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
    origin.folder = folder_of(driver);
    origin.outer_targets = targets_above(driver);
    if (origin.builder == BUILDER_MAKE && make_recipe_target())
        origin.target = path_join(origin.folder, make_recipe_target());
    return origin;
}

static bool write_origin(const Unit *unit, CompileOrigin origin)
{
    cJSON *note = cJSON_CreateObject();
    json_set_string(note, "command", origin.command);
    json_set_string(note, "builder", builder_names[origin.builder]);
    json_set_string(note, "program", origin.program);
    json_set_string(note, "folder", origin.folder);
    json_set_string(note, "target", origin.target);
    json_set_strings(note, "outer_targets", origin.outer_targets);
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
    CompileOrigin origin = history_origin(unit);
    origin.is_intermediate = true;
    return write_origin(unit, origin);
}

CompileOrigin history_origin(const Unit *unit)
{
    const char *path = delivery_file(unit, ORIGIN);
    const cJSON *note = json_load(path);
    CompileOrigin origin = {.command = json_string(note, "command"),
                            .program = json_string(note, "program"),
                            .folder = json_string(note, "folder"),
                            .target = json_string(note, "target"),
                            .outer_targets = json_strings(note, "outer_targets"),
                            .is_intermediate = json_bool(note, "intermediate"),
                            .date = file_info(path).modified};
    for (size_t i = 0; origin.folder && i < COUNT(builder_names); i++)
        if (str_equal(builder_names[i], json_string(note, "builder")))
            origin.builder = (BuildTool)i;
    return origin;
}

bool history_note_stamps(const Unit *unit, StrList stamps)
{
    cJSON *note = cJSON_CreateObject();
    // Relative, so that a copy of the project does not name the original's.
    StrList paths = {0};
    EACH (stamp, stamps)
        ADD(&paths, path_relative(*stamp, path_cwd()));
    json_set_strings(note, STAMPS, paths);
    return file_update(delivery_file(unit, STAMPS), bytes_of(json_text(note)));
}

StrList history_stamps(const Unit *unit)
{
    const StrList paths = json_strings(json_load(delivery_file(unit, STAMPS)), STAMPS);
    StrList stamps = {0};
    EACH (path, paths)
        if (file_exists(*path))
            ADD(&stamps, *path);
    return stamps;
}

bool history_note_link(const Layout *layout, Link link)
{
    const char *path = layout_in_state(layout, path_join(LINKS, hash_name(link.output)));
    if (!link.targets.count)
        return file_remove(path);
    cJSON *note = cJSON_CreateObject();
    json_set_string(note, "output", path_relative(link.output, layout->root));
    json_set_strings(note, "targets", link.targets);
    const CompileOrigin origin = present_origin();
    json_set_string(note, "command", origin.command);
    if (origin.target)
        json_set_string(note, "recipe_target", path_relative(origin.target, layout->root));
    return file_update(path, bytes_of(json_text(note)));
}

Links history_links(const Layout *layout, const char *target)
{
    Links links = {0};
    const char *folder = layout_in_state(layout, LINKS);
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const cJSON *note = json_load(path_join(folder, *name));
        Link link = {.targets = json_strings(note, "targets"), .command = json_string(note, "command")};
        if (!json_string(note, "output") || !list_has(link.targets, target))
            continue;
        link.output = path_join(layout->root, json_string(note, "output"));
        if (json_string(note, "recipe_target"))
            link.recipe_target = path_join(layout->root, json_string(note, "recipe_target"));
        PUSH(&links, link);
    }
    return links;
}

StrList history_links_of(const Layout *layout, const char *target)
{
    const Links links = history_links(layout, target);
    StrList outputs = {0};
    EACH (link, links)
        ADD(&outputs, link->output);
    return outputs;
}
