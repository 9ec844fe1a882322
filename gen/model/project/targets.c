#include "model/project/targets.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/project/condition.h"
#include "model/project/configure.h"
#include "model/project/instances.h"
#include "model/project/keys.h"
#include "model/project/limits.h"
#include "model/project/python.h"

#include <string.h>

typedef struct {
    Scope *scope;
    Project *project;
    Targets *own;
    Blocks shared;
} Declarer;

bool blocks_that_apply(Scope *scope, const cJSON *owner, Blocks *blocks)
{
    if (owner)
        PUSH(blocks, owner);
    EACH_MEMBER (block, json_get(owner, "when")) {
        bool holds = false;
        if (!condition_holds(scope, json_get(block, "if"), &holds))
            return false;
        if (holds)
            PUSH(blocks, block);
    }
    return true;
}

static const char *describe(const Target *target)
{
    if (target->instance.words.count)
        return str_format("target \"%s\" (for %s)", target->name, list_join(target->instance.words, ", "));
    return str_format("target \"%s\"", target->name);
}

static bool refuse_clash(const Declarer *declarer, const Target *target, const Target *owner,
                         const char *name)
{
    const Document *document = declarer->scope->document;
    if (owner) {
        fail("%s needs the name \"%s\", which %s has", describe(target), name, describe(owner));
        if (owner != target && owner->origin == target->origin && json_get(target->origin, "matrix"))
            hint("each name of the \"matrix\" must stand in the target's name and its outputs, as in ${%s}",
                 first_member(json_get(target->origin, "matrix"))->string);
        else
            hint("the other stands at %s; rename one",
                 place_text(document_key_place(document, owner->origin)));
    } else {
        fail("%s needs the name \"%s\", which the build folder uses itself", describe(target), name);
        hint("choose another name");
    }
    return fail_place(document_key_place(document, target->origin));
}

// Takes a name, given from the build folder, that need not be a file's: a folder may have it too.
static bool claim_name(Declarer *declarer, const Target *target, const char *name)
{
    const Target *owner = map_get(&declarer->project->names, name);
    if (layout_takes_name(name))
        return refuse_clash(declarer, target, NULL, name);
    if (owner && owner != target)
        return refuse_clash(declarer, target, owner, name);
    map_put(&declarer->project->names, name, target);
    return true;
}

static bool claim_file(Declarer *declarer, const Target *target, const char *name)
{
    if (!claim_name(declarer, target, name))
        return false;
    const Target *owner = map_get(&declarer->project->folders, name);
    if (owner)
        return refuse_clash(declarer, target, owner, name);
    map_put(&declarer->project->files, name, target);
    for (const char *folder = path_folder(name); !str_among(folder, ". .. /"); folder = path_folder(folder)) {
        owner = map_get(&declarer->project->files, folder);
        if (owner)
            return refuse_clash(declarer, target, owner, folder);
        map_put(&declarer->project->folders, folder, target);
    }
    return true;
}

static bool read_output(Scope *scope, Target *target)
{
    const cJSON *value = json_get(target->origin, "output");
    const char *name = target_standard_output(target->own_name, target->type);
    if (target->type == TARGET_PYTHON && !python_module_file(scope, target, &name))
        return false;
    if (target->type == TARGET_CONFIGURE && !configure_standard_output(scope, target, &name))
        return false;
    if (value && !expand_string(scope, value, &name))
        return false;
    const char *build = scope->part->layout.build;
    const char *inside = path_below(path_join(build, name), build);
    if (!inside || str_equal(inside, "."))
        return fail_at(scope->document, value, "the output \"%s\" is no file in the build folder", name) ||
               hint("give a path from the build folder, such as \"bin/%s\"", target->own_name);
    ADD(&target->outputs, str_format("%s/%s", scope->part->build, inside));
    return true;
}

// The file gets the longest name, and the others are links to it.
static bool read_soversion(Scope *scope, Target *target)
{
    const cJSON *value = json_get(target->origin, "soversion");
    const char *soversion = NULL;
    if (!value)
        return true;
    if (!expand_version(scope, value, &soversion))
        return false;
    const char *plain = target->outputs.items[0];
    target->outputs = LIST(str_format("%s.%s", plain, str_or(scope->part->version, soversion)));
    target->soname = str_format("%s.%s", path_name(plain), soversion);
    if (!str_equal(target->soname, path_name(target->outputs.items[0])))
        ADD(&target->links, str_format("%s.%s", plain, soversion));
    ADD(&target->links, plain);
    return true;
}

static bool read_command(Scope *scope, Target *target)
{
    // Unlike in other lists, an empty argument means something here.
    EACH_MEMBER (argument, json_get(target->origin, "run"))
        if (!expand_items(scope, argument, &target->run))
            return false;
    if (!expand_list(scope, json_get(target->origin, "outputs"), &target->outputs))
        return false;
    EACH (output, target->outputs)
        *output = part_path(scope->part, *output);
    target->outputs = list_unique(target->outputs);
    return (target->run.count && target->outputs.count) ||
           fail_at(scope->document, target->origin, "%s needs \"run\" and \"outputs\"", describe(target)) ||
           hint("\"run\" is the command's argument list, and \"outputs\" the files that it writes");
}

static bool read_outputs(Scope *scope, Target *target)
{
    if (target->type == TARGET_COMMAND)
        return read_command(scope, target);
    if (target->type == TARGET_OBJECTS || target->type == TARGET_TEST || target->type == TARGET_FILES)
        return true;
    return read_output(scope, target) && read_soversion(scope, target);
}

// They become file names, and names in CMake.
static bool check_installed_names(const Scope *scope, const Target *target)
{
    const StrList names = LIST(target->name, scope->part->name);
    EACH (name, names)
        if (target->is_installed && !str_matches(*name, "^[A-Za-z0-9_][A-Za-z0-9_.+-]*$"))
            return fail_at(scope->document, json_get(target->origin, "install"),
                           "nothing can be installed under the name \"%s\"", *name) ||
                   hint("for the target and the project's \"name\", use letters, digits and _ . + -");
    return true;
}

static bool read_switches(Scope *scope, Target *target)
{
    const cJSON *origin = target->origin;
    target->is_default = true;
    if (json_get(origin, "default") &&
        !expand_switch(scope, json_get(origin, "default"), &target->is_default))
        return false;
    const bool ok = expand_switch(scope, json_get(origin, "device_link"), &target->device_link) &&
                    expand_switch(scope, json_get(origin, "whole_archive"), &target->whole_archive) &&
                    expand_switch(scope, json_get(origin, "install"), &target->is_installed);
    // Of another project, only what the outermost needs is built and installed.
    if (part_is_subproject(scope->part))
        target->is_default = target->is_installed = false;
    target->declines_device_link = json_get(origin, "device_link") && !target->device_link;
    return ok && check_installed_names(scope, target);
}

static bool claim_names(Declarer *declarer, Target *target)
{
    const StrList endings = LIST("", "-ptx", "-cubin", "-fatbin", "-sass");
    EACH (ending, endings)
        if (!claim_name(declarer, target, str_concat(target->name, *ending)))
            return false;
    const char *folder = path_folder(target_file(target, "file"));
    if (!claim_file(declarer, target, layout_from_build(declarer->scope->layout, folder)))
        return false;
    StrList files = list_copy(target->outputs);
    list_extend(&files, target->links);
    EACH (output, files) {
        if (!claim_file(declarer, target, layout_from_build(declarer->scope->layout, *output)))
            return false;
        map_put(&declarer->project->producers, *output, target);
        if (target_is_generator(target))
            ADD(&declarer->project->command_outputs->names, *output);
    }
    return true;
}

static bool read_type(Scope *scope, Target *target)
{
    size_t type = 0;
    if (!expand_choice(scope, json_get(target->origin, "type"), key_find("type", IN_TARGET)->choices, &type))
        return false;
    target->type = (TargetType)type;
    EACH_MEMBER (member, target->origin) {
        const char *types = key_find(member->string, IN_TARGET)->types;
        if (!types || str_among(target_type_name(target->type), types))
            continue;
        fail("a target of the type \"%s\" has no \"%s\"", target_type_name(target->type), member->string);
        if (target->type == TARGET_EXECUTABLE && str_equal(types, "test"))
            hint("write \"test\": {\"%s\": …}", member->string);
        else
            hint("the types that have it: %s", types);
        return fail_place(document_key_place(scope->document, member));
    }
    return true;
}

static bool read_name(Scope *scope, Target *target)
{
    const char **name = &target->own_name;
    if (!expand_string(scope, cJSON_CreateString(target->origin->string), name))
        return fail_place(document_key_place(scope->document, target->origin));
    target->name = str_concat(scope->part->prefix, *name);
    if (**name && !strchr(".-@", **name) && !strchr(*name, '/'))
        return true;
    fail("\"%s\" cannot name a target", *name);
    hint("a name holds no / and starts with none of . - @; \"output\" puts the file into a folder");
    return fail_place(document_key_place(scope->document, target->origin));
}

static bool declare(Declarer *declarer, const cJSON *origin, Instance instance)
{
    Scope *scope = declarer->scope;
    Target *target = NEW(Target);
    *target = (Target){.part = scope->part, .origin = origin, .instance = instance};
    scope->locals = instance.locals;
    bool holds = false;
    if (!read_name(scope, target) || !read_type(scope, target) ||
        !condition_holds(scope, json_get(origin, "if"), &holds))
        return false;
    if (holds || !map_get(&scope->declared, target->own_name))
        map_put(&scope->declared, target->own_name, target);
    if (!holds)
        return true;
    if (declarer->project->targets.count + declarer->own->count == MOST_TARGETS)
        return fail_at(scope->document, origin, "there are more targets than the limit of %d", MOST_TARGETS);
    PUSH(declarer->own, target);
    EACH (block, declarer->shared)
        PUSH(&target->blocks, *block);
    return read_outputs(scope, target) && blocks_that_apply(scope, origin, &target->blocks) &&
           claim_names(declarer, target) && read_switches(scope, target);
}

bool targets_declare(Scope *scope, Blocks shared, Project *project, Targets *own)
{
    Declarer declarer = {scope, project, own, shared};
    EACH_MEMBER (origin, json_get(scope->document->root, "targets")) {
        Instances instances = {0};
        if (!instances_of(scope, project, origin, &instances))
            return false;
        EACH (instance, instances)
            if (!declare(&declarer, origin, *instance))
                return false;
    }
    return true;
}
