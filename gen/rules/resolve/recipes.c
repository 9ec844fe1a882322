#include "rules/resolve/resolver.h"

#include "model/project/compile_flags.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/recipe.h"

static bool blame_arch(const Resolver *resolver, const ArchSpelling *spelling)
{
    if (!spelling->origin)
        hint("it comes from -D archs; -U archs goes back to the description's");
    return document_blame(resolver->scope->document, spelling->origin);
}

// A setting that the description does not spell out is blamed on its target.
static const cJSON *origin_or_target(const cJSON *origin, const Target *target)
{
    return origin ? origin : target->origin;
}

static bool resolve_archs(Resolver *resolver, ArchSpellings spellings, bool need_explicit, Archs *archs)
{
    EACH (spelling, spellings)
        if (!archs_add(resolver->toolchain, spelling->text, resolver->native, archs))
            return blame_arch(resolver, spelling);
    if (need_explicit && !archs->count)
        return archs_add_default(resolver->toolchain, archs);
    return true;
}

// nvcc has refused the question. The cause is looked for only now, which keeps the usual path short.
static bool explain_refusal(Resolver *resolver, const Target *target, const Settings *settings,
                            ArchSpellings spellings)
{
    const Document *document = resolver->scope->document;
    EACH (spelling, spellings) {
        Archs archs = {0};
        archs_add(resolver->toolchain, spelling->text, resolver->native, &archs);
        EACH (arch, archs)
            if (!arch_check_offered(resolver->toolchain, *arch))
                return blame_arch(resolver, spelling);
    }
    hint("check the flags of target \"%s\" against `nvcc --help`", target->name);
    if (resolver->toolchain->env_flags.cuda.count)
        hint("CUDAFLAGS adds %s; -D " ENV_FLAGS_PREFIX "CUDAFLAGS=FLAGS replaces that",
             list_join(resolver->toolchain->env_flags.cuda, " "));
    return document_blame(document, origin_or_target(settings->origins[NVCC_FLAGS], target));
}

static bool refuse_archs(const Resolver *resolver, const Target *target, ArchSpellings spellings)
{
    hint("give target \"%s\" \"archs\" of its own, or make it a \"fatbin\"", target->name);
    return document_blame(resolver->scope->document, origin_or_target(spellings.items[0].origin, target));
}

bool resolve_recipe(Resolver *resolver, const Target *target, const Settings *settings,
                    ArchSpellings spellings, bool lto, Request request, const Recipe **recipe)
{
    const bool is_link = request.product == PRODUCT_DEVICE_LINK;
    const bool is_portable = request.product == PRODUCT_PTX || request.product == PRODUCT_OPTIXIR;
    Archs archs = {0};
    if (!resolve_archs(resolver, spellings, lto, &archs))
        return false;
    if (archs.count > 1 && request.product == PRODUCT_CUBIN)
        return fail("target \"%s\" takes exactly one architecture, but has %zu", target->name, archs.count) ||
               refuse_archs(resolver, target, spellings);
    if (archs.count > 1 && is_portable && !archs_keep_oldest(&archs))
        return refuse_archs(resolver, target, spellings);
    list_extend(&request.nvcc_flags, archs_flags(archs, request.product, lto));
    if (is_link && lto)
        ADD(&request.nvcc_flags, "-dlto");
    request_add_settings(&request, resolver->toolchain, settings);
    return recipe_get(&resolver->toolchain->planner, &request, recipe) ||
           explain_refusal(resolver, target, settings, spellings);
}
