#include "rules/resolve/resolve.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/path.h"
#include "rules/resolve/resolver.h"

#include <string.h>

static Product product_of(const Target *target)
{
    switch (target->type) {
    case TARGET_PTX:
        return PRODUCT_PTX;
    case TARGET_CUBIN:
        return PRODUCT_CUBIN;
    case TARGET_FATBIN:
        return PRODUCT_FATBIN;
    case TARGET_OPTIXIR:
        return PRODUCT_OPTIXIR;
    default:
        return PRODUCT_OBJECT;
    }
}

static bool is_host_source(const Source *source)
{
    return source->language != LANGUAGE_CUDA && source->language != LANGUAGE_PTX;
}

static bool check_source(const Resolver *resolver, const Target *target, const Source *source)
{
    const Document *document = resolver->scope->document;
    if (is_host_source(source) && !target_is_linked(target))
        return fail_at(document, source->origin, "target \"%s\" needs CUDA source, and %s is none",
                       target->name, source->path) ||
               hint("\"language\": \"cuda\" makes it one");
    if (source->language == LANGUAGE_PTX && (target->type == TARGET_PTX || target->type == TARGET_OPTIXIR))
        return fail_at(document, source->origin, "%s is PTX already", source->path) ||
               hint("make target \"%s\" a \"fatbin\" or a \"cubin\"", target->name);
    if (is_host_source(source) && !resolver->toolchain->programs[host_compiler_for(source->language)])
        return fail_at(document, source->origin, "cannot find a C compiler for %s", source->path) ||
               hint("install gcc, or name one with CC or -D tools.cc=PATH");
    return true;
}

static bool find_recipe(Resolver *resolver, const Target *target, const Source *source, const Recipe **recipe)
{
    const Settings *settings = source->settings;
    Request request = {.product = product_of(target), .from_ptx = source->language == LANGUAGE_PTX};
    const bool is_object = request.product == PRODUCT_OBJECT;
    const bool can_hold_ir = !request.from_ptx && (is_object || request.product == PRODUCT_FATBIN);
    if (settings->lto == SWITCH_ON || settings->rdc == SWITCH_ON || (request.from_ptx && is_object))
        ADD(&request.nvcc_flags, "-rdc=true");
    if (target->needs_pic)
        ADD(&request.host_flags, "-fPIC");
    return resolve_recipe(resolver, target, settings, settings->archs,
                          settings->lto == SWITCH_ON && can_hold_ir, request, recipe);
}

static const char *folder_name(const Part *part, const Source *source)
{
    const char *name = part_source_name(part, source->path);
    if (source->variant)
        return str_format("%s.%s.dir", name, source->variant);
    return str_concat(name, ".dir");
}

// Neighbours with the same settings share their recipe, which spares putting its flags together.
static const Recipe *shared_recipe(const ResolvedTarget *resolved, const Source *source)
{
    if (!resolved->compiles.count)
        return NULL;
    const ResolvedSource *last = &LAST(resolved->compiles);
    if (last->source->settings != source->settings || last->source->language != source->language)
        return NULL;
    return last->unit->gen.recipe;
}

static bool resolve_source(Resolver *resolver, ResolvedTarget *resolved, const Source *source)
{
    const Target *target = resolved->target;
    const char *name = folder_name(target->part, source);
    ResolvedSource compile = {source, target_file(target, name), NULL};
    if (!check_source(resolver, target, source))
        return false;
    if (!is_host_source(source)) {
        Unit *unit = NEW(Unit);
        *unit = (Unit){target->name,
                       target_type_name(target->type),
                       source->path,
                       source->variant,
                       .gen.recipe = shared_recipe(resolved, source),
                       .gen.reads = source->settings->lists[INPUTS],
                       .gen.part = target->part};
        if (!target_is_linked(target))
            unit->output = target->outputs.items[0];
        if (!unit->gen.recipe && !find_recipe(resolver, target, source, &unit->gen.recipe))
            return false;
        const char *seed = str_format("%s\n%s\n%s", target->part->seed, target->own_name, name);
        if (!unit_set_up(&resolver->units, unit, compile.folder, seed))
            return document_blame(resolver->scope->document, source->origin);
        compile.unit = unit;
    }
    PUSH(&resolved->compiles, compile);
    return true;
}

static void note_idle_ptxas_flags(const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    if (target->own_settings.lists[PTXAS_FLAGS].count <= target->public_settings.lists[PTXAS_FLAGS].count)
        return;
    if (resolved->device_link && list_has(resolved->device_link->gen.recipe->request.nvcc_flags, "-dlto"))
        return;
    const char *remark = "";
    EACH (compile, resolved->compiles) {
        if (compile->unit && compile->unit->cubins.count)
            return;
        if (compile->unit && compile->unit->gen.recipe->lto)
            remark = ", and under LTO the final target's flags count";
    }
    note("the \"ptxas_flags\" of target \"%s\" have no effect: it builds no cubin%s", target->name, remark);
}

// An installed archive stands alone, and an installed binary looks for its libraries in the prefix.
static const char *shipped_file(const InstallOptions *options, const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    const Closure *closure = &resolved->closure;
    bool differs = false;
    if (target->type == TARGET_STATIC) {
        differs = resolved->device_link || closure->members.count > 1;
    } else {
        differs = options->no_absolute_rpath;
        EACH (folder, closure->run_paths)
            differs = differs || path_is_projects(*folder);
    }
    const char *output = target->outputs.items[0];
    return differs ? target_file(target, str_concat("@install/", path_name(output))) : output;
}

static bool resolve_target(Resolver *resolver, ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    if (!target_is_compiled(target))
        return true;
    EACH (source, target->sources)
        if (!resolve_source(resolver, resolved, source))
            return false;
    const bool is_linked_here = !target_is_absorbed(target) || target->device_link || target->is_shipped;
    if (target_is_linked(target) && (is_linked_here || resolver->resolved->with_exports)) {
        if (!resolve_closure(resolver, target, &resolved->closure) ||
            !resolve_device_link(resolver, resolved))
            return false;
    }
    if (target->is_shipped)
        resolved->shipped = shipped_file(&resolver->project->install, resolved);
    note_idle_ptxas_flags(resolved);
    return true;
}

bool resolve(Scope *scope, const Project *project, Toolchain *toolchain, const char **native,
             Resolved *resolved)
{
    const StrList *pins = map_get(&scope->values, "pins");
    Resolver resolver = {scope,
                         project,
                         toolchain,
                         native,
                         resolved,
                         .units = {resolved->layout, .use_pins = list_has(*pins, "true"),
                                   .ptxas = toolchain->programs[PROGRAM_PTXAS]}};
    resolved->project = project;
    resolved->toolchain = toolchain;
    resolver.units.search = (PinSearch){resolved->layout, .subprojects = resolved_subprojects(resolved)};
    for (size_t i = 0; i < PROGRAM_COUNT; i++)
        resolved->fingerprints[i] = files_fingerprint(LIST(toolchain->programs[i]));
    EACH (target, project->targets) {
        PUSH(&resolved->targets, {.target = *target});
        if (!resolve_target(&resolver, &LAST(resolved->targets)))
            return false;
    }
    resolved->always_regenerate = scope->has_always;
    list_extend(&resolved->watched, resolver.units.watched);
    list_extend(&resolved->watched, scope->watched);
    list_extend(&resolved->watched, toolchain_watched(toolchain, resolved->layout->root));
    resolved->watched = list_unique(resolved->watched);
    return true;
}

const Subprojects *resolved_subprojects(const Resolved *resolved)
{
    Subprojects *subprojects = NEW(Subprojects);
    EACH (part, resolved->project->parts)
        if (part_is_subproject(*part))
            PUSH(subprojects, (*part)->layout);
    return subprojects;
}

Units resolved_units(const Resolved *resolved)
{
    Units units = {0};
    EACH (target, resolved->targets) {
        EACH (compile, target->compiles)
            if (compile->unit)
                PUSH(&units, *compile->unit);
        if (target->device_link)
            PUSH(&units, *target->device_link);
    }
    return units;
}

// A link does not wait for the programs and modules among its "deps", but a run may use them.
static StrList names_needed(const Target *target)
{
    StrList names = LIST(target->name);
    EACH (dep, target->all_deps)
        if ((*dep)->type == TARGET_EXECUTABLE || (*dep)->type == TARGET_PYTHON || !target_is_linked(*dep))
            ADD(&names, (*dep)->name);
    EACH (need, target->test.needs)
        ADD(&names, (*need)->name);
    return list_unique(names);
}

static StrList module_folders(const Target *target)
{
    StrList folders = {0};
    EACH (dep, target->all_deps) {
        if ((*dep)->type != TARGET_PYTHON)
            continue;
        const char *folder = path_folder((*dep)->outputs.items[0]);
        // Each dot in its name is a package's folder.
        for (const char *dot = strchr((*dep)->own_name, '.'); dot; dot = strchr(dot + 1, '.'))
            folder = path_folder(folder);
        list_add_unique(&folders, folder);
    }
    return folders;
}

BuiltTargets resolved_products(const Resolved *resolved)
{
    BuiltTargets products = {0};
    EACH (each, resolved->targets) {
        const Target *target = each->target;
        BuiltTarget product = {target->name,
                               target_type_name(target->type),
                               .test = target->test.command,
                               .environment = target->test.environment,
                               .is_subproject = part_is_subproject(target->part),
                               .folder = target->part->folder,
                               .timeout = target->test.timeout};
        if (target->outputs.count)
            product.output = target->outputs.items[0];
        if (target->type == TARGET_EXECUTABLE || target->type == TARGET_TEST) {
            product.needs = names_needed(target);
            product.module_folders = module_folders(target);
        }
        PUSH(&products, product);
    }
    return products;
}
