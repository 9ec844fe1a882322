#include "rules/resolve/resolver.h"

#include "base/arena.h"
#include "base/path.h"

static const ResolvedTarget *resolved_of(const Resolver *resolver, const Target *target)
{
    return &resolver->resolved->targets.items[target->index];
}

static bool is_relocatable(const ResolvedSource *compile)
{
    return compile->unit && compile->unit->relocatable;
}

static bool has_relocatable_code(const ResolvedTarget *resolved)
{
    EACH (compile, resolved->compiles)
        if (is_relocatable(compile))
            return true;
    return false;
}

// Whether each piece of relocatable code lies in exactly one archive that holds its own device link.
static bool is_covered(const Resolver *resolver, const Target *target, const Closure *closure)
{
    Map covered = {0};
    Map covered_libs = {0};
    EACH (archive, closure->members) {
        if (*archive == target || !(*archive)->device_link)
            continue;
        const Closure *inner = &resolved_of(resolver, *archive)->closure;
        EACH (member, inner->members)
            if (!map_add(&covered, (*member)->name) && has_relocatable_code(resolved_of(resolver, *member)))
                return false;
        EACH (linked, inner->libraries)
            map_add(&covered_libs, linked->written);
    }
    EACH (member, closure->members)
        if (!map_get(&covered, (*member)->name) && has_relocatable_code(resolved_of(resolver, *member)))
            return false;
    EACH (linked, closure->libraries) {
        const bool needs_link = linked->library.has_relocatable_code && !linked->library.has_own_device_link;
        if (needs_link && !map_get(&covered_libs, linked->written))
            return false;
    }
    return true;
}

static void gather_inputs(const Resolver *resolver, const Closure *closure, Unit *link, ArchSpellings *archs,
                          bool *lto)
{
    EACH (member, closure->members) {
        ADD(&link->dlink.members, (*member)->name);
        const ResolvedTarget *resolved = resolved_of(resolver, *member);
        EACH (compile, resolved->compiles) {
            if (!is_relocatable(compile))
                continue;
            ADD(&link->dlink.inputs, compile->unit->object);
            if (compile->unit->gen.recipe->lto)
                *lto = true;
            // A program that names no architecture gets those of the code that it links.
            if (!archs->count)
                *archs = compile->source->settings->archs;
        }
    }
    EACH (linked, closure->libraries) {
        if (!linked->library.has_relocatable_code)
            continue;
        ADD(&link->dlink.inputs, linked->library.path);
        list_extend(&link->dlink.needs, linked->library.thin_members);
        if (linked->library.needs_lto)
            *lto = true;
    }
}

static bool has_plain_objects(const Resolver *resolver, const Target *target, const Closure *closure)
{
    // Its device link serves a Makefile's link or an installed archive, whose other objects are unknown.
    if (target_is_absorbed(target) && !target->device_link)
        return true;
    EACH (member, closure->members) {
        if ((*member)->embeddings.count)
            return true;
        EACH (compile, resolved_of(resolver, *member)->compiles)
            if (!is_relocatable(compile))
                return true;
    }
    EACH (linked, closure->libraries)
        if (linked->library.path && !linked->library.is_shared && !linked->library.has_relocatable_code)
            return true;
    return false;
}

static StrList nvcc_call(const Toolchain *toolchain, const Request *request)
{
    StrList call = LIST(toolchain->programs[PROGRAM_NVCC], "-ccbin", toolchain->programs[PROGRAM_CXX]);
    list_extend(&call, request->nvcc_flags);
    list_add_each(&call, "-Xnvlink", request->nvlink_flags);
    list_add_each(&call, "-Xptxas", request->ptxas_flags);
    return call;
}

bool resolve_device_link(Resolver *resolver, ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    const Closure *closure = &resolved->closure;
    Unit *link = NEW(Unit);
    *link = (Unit){target->name, target_type_name(target->type), .gen.reads = closure->reads,
                   .gen.part = target->part};
    ArchSpellings archs = target->settings.archs;
    bool lto = target->settings.lto == SWITCH_ON;
    gather_inputs(resolver, closure, link, &archs, &lto);
    if (!link->dlink.inputs.count)
        return true;
    if (!target_is_absorbed(target) && is_covered(resolver, target, closure))
        return true;
    // Hidden, so that a program and its shared libraries each register their own device code.
    const Request request = {.product = PRODUCT_DEVICE_LINK,
                             .host_flags = LIST("-fPIC", "-fvisibility=hidden"),
                             .nvlink_flags = closure->nvlink_flags};
    if (!resolve_recipe(resolver, target, &target->settings, archs, lto, request, &link->gen.recipe))
        return false;
    const char *folder = path_folder(target_file(target, "dlink"));
    link->dlink.call = nvcc_call(resolver->toolchain, &link->gen.recipe->request);
    link->dlink.has_plain_objects = has_plain_objects(resolver, target, closure);
    resolved->device_link = link;
    size_t unbuilt = 0;
    EACH (linked, closure->libraries)
        if (linked->library.is_unbuilt && linked->library.has_relocatable_code)
            unbuilt++;
    resolved->device_link_is_unsure = unbuilt == link->dlink.inputs.count;
    return unit_set_up(&resolver->units, link, folder,
                       str_format("%s\n%s", target->part->seed, target->own_name)) ||
           document_blame(resolver->scope->document, target->origin);
}
