#include "model/project/project.h"

#include "base/arena.h"
#include "model/project/cmake_packages.h"
#include "model/project/configure.h"
#include "model/project/dependencies.h"
#include "model/project/facts.h"
#include "model/project/install_folder.h"
#include "model/project/python.h"
#include "model/project/sources.h"
#include "model/project/subprojects.h"
#include "model/project/targets.h"

// The first `shared_blocks` blocks of a target are those of "defaults".
static bool read_settings(Scope *scope, const Project *project, const Settings *defaults,
                          size_t shared_blocks, Target *target)
{
    EACH (block, target->blocks) {
        const cJSON *public = json_get(*block, "public");
        if (!settings_read(scope, public, &target->public_settings) ||
            !sources_read_inputs(scope, project, target, public, &target->public_settings))
            return false;
    }
    target->own_settings = target->public_settings;
    for (size_t i = shared_blocks; i < target->blocks.count; i++) {
        const cJSON *block = target->blocks.items[i];
        if (!settings_read(scope, block, &target->own_settings))
            return false;
        if (target_is_compiled(target) &&
            !sources_read_inputs(scope, project, target, block, &target->own_settings))
            return false;
    }
    if (!python_add_settings(scope, target))
        return false;
    SettingsLayers layers = {0};
    EACH (dep, target->all_deps)
        PUSH(&layers, &(*dep)->public_settings);
    PUSH(&layers, &target->own_settings);
    target->settings = *defaults;
    settings_apply_all(&target->settings, layers);
    return true;
}

static bool keeps_own_archs(const Target *target)
{
    EACH (source, target->sources)
        if (source->language == LANGUAGE_CUDA && source->settings->archs.items[0].origin)
            return true;
    return false;
}

static void note_own_archs(const Project *project)
{
    StrList names = {0};
    EACH (target, project->targets) {
        if (keeps_own_archs(*target))
            ADD(&names, (*target)->name);
    }
    if (names.count)
        note("-D archs replaces only the archs of \"defaults\"; these targets keep their own: %s",
             list_join(names, ", "));
}

// What a description says for all its targets.
typedef struct {
    Blocks blocks;
    Settings settings;
} Defaults;

static bool read_name(Scope *scope, Map *seeds)
{
    Part *part = scope->part;
    const cJSON *name = json_get(scope->document->root, "name");
    const cJSON *version = json_get(scope->document->root, "version");
    if (name && !expand_string(scope, name, &part->name))
        return false;
    part->seed = map_add(seeds, part->name) ? part->name : str_concat(part->prefix, part->name);
    return !version || expand_version(scope, version, &part->version);
}

// `all` gets the Defaults by prefix.
static bool read_heads(Scopes scopes, Project *project, Map *all)
{
    Map seeds = {0};
    EACH (each, scopes) {
        Scope *scope = *each;
        Defaults *defaults = NEW(Defaults);
        map_put(all, scope->part->prefix, defaults);
        PUSH(&project->parts, scope->part);
        if (!read_name(scope, &seeds) || !cmake_packages_find(scope) ||
            !blocks_that_apply(scope, json_get(scope->document->root, "defaults"), &defaults->blocks) ||
            !settings_read_defaults(scope, defaults->blocks, &defaults->settings))
            return false;
        const Defaults *parents = scope->parent ? map_get(all, scope->parent->part->prefix) : NULL;
        if (parents && parents->settings.archs.count)
            defaults->settings.archs = parents->settings.archs;
    }
    return true;
}

// Only once all targets are declared, since a glob also matches their outputs.
static bool fill_targets(Scope *scope, Defaults *defaults, Targets own, Project *project)
{
    scope->locals = (Map){0};
    EACH (block, defaults->blocks)
        if (!sources_read_inputs(scope, project, NULL, *block, &defaults->settings))
            return false;
    EACH (target, own) {
        scope->locals = (*target)->instance.locals;
        if (!read_settings(scope, project, &defaults->settings, defaults->blocks.count, *target) ||
            !sources_collect(scope, project, *target) || !test_read(scope, project, *target) ||
            !install_folder_read(scope, *target))
            return false;
        if ((*target)->type == TARGET_CONFIGURE && !configure_read(scope, project, *target))
            return false;
    }
    scope->locals = (Map){0};
    return true;
}

static bool add_targets(Scope *scope, Defaults *defaults, Project *project)
{
    Targets own = {0};
    return targets_declare(scope, defaults->blocks, project, &own) &&
           dependencies_resolve(scope, defaults->blocks.count, &own, project) &&
           fill_targets(scope, defaults, own, project) &&
           cycles_check(scope->document, project, own, &defaults->settings);
}

bool project_resolve(Scope *scope, const cJSON *given, StrList fresh, Project *project)
{
    *project = (Project){.command_outputs = NEW(GlobIndex), .install = scope->install};
    if (scope->toolchain)
        scope->find_fact = fact_find;
    Family family = {0};
    Map defaults = {0};
    if (!add_subprojects(scope, given, fresh, &family) ||
        !read_heads(family.from_outside, project, &defaults))
        return false;
    EACH (each, family.from_inside) {
        Scope *inner = *each;
        inner->part->options = json_text(inner->options);
        if (!add_targets(inner, map_get(&defaults, inner->part->prefix), project))
            return false;
        if (inner == scope)
            continue;
        list_extend(&scope->watched, inner->watched);
        scope->has_always = scope->has_always || inner->has_always;
    }
    dependencies_mark(project);
    if (json_get(given, "archs"))
        note_own_archs(project);
    return true;
}
