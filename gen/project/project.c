#include "project/project.h"

#include "base/arena.h"
#include "project/cycles.h"
#include "project/dependencies.h"
#include "project/python.h"
#include "project/sources.h"
#include "project/targets.h"
#include "project/testing.h"

static bool read_defaults(Scope *scope, Blocks blocks, const char *archs, Settings *defaults)
{
    EACH (block, blocks)
        if (!settings_read(scope, *block, defaults))
            return false;
    if (!archs)
        return true;
    const StrList spellings = list_split(archs, ",; ");
    defaults->archs = (ArchSpellings){0};
    EACH (spelling, spellings)
        PUSH(&defaults->archs, {*spelling, NULL});
    return spellings.count || fail("-D archs is empty") || hint("-U archs goes back to the description's");
}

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

static bool read_name(Scope *scope, Project *project)
{
    const cJSON *name = json_get(scope->document->root, "name");
    return !name || expand_string(scope, name, &project->name);
}

static bool read_version(Scope *scope, Project *project)
{
    const cJSON *version = json_get(scope->document->root, "version");
    return !version || expand_version(scope, version, &project->version);
}

// Only once all targets are declared, since a glob also matches their outputs.
static bool fill_targets(Scope *scope, Blocks shared, Settings *defaults, Project *project)
{
    scope->locals = (Map){0};
    EACH (block, shared)
        if (!sources_read_inputs(scope, project, NULL, *block, defaults))
            return false;
    EACH (target, project->targets) {
        scope->locals = (*target)->instance.locals;
        if (!read_settings(scope, project, defaults, shared.count, *target) ||
            !sources_collect(scope, project, *target) || !test_read(scope, project, *target))
            return false;
    }
    scope->locals = (Map){0};
    return true;
}

bool project_resolve(Scope *scope, const char *archs, Project *project)
{
    *project = (Project){.name = "project", .command_outputs = NEW(GlobIndex)};
    Blocks shared = {0};
    Settings defaults = {0};
    Map declared = {0};
    const bool ok = read_name(scope, project) && read_version(scope, project) &&
                    blocks_that_apply(scope, json_get(scope->document->root, "defaults"), &shared) &&
                    read_defaults(scope, shared, archs, &defaults) &&
                    targets_declare(scope, shared, project, &declared) &&
                    dependencies_resolve(scope, &declared, shared.count, project) &&
                    fill_targets(scope, shared, &defaults, project) &&
                    cycles_check(scope->document, project, &defaults);
    if (ok && archs)
        note_own_archs(project);
    return ok;
}
