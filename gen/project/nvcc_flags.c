#include "project/nvcc_flags.h"

#include "toolchain/nvcc_args.h"

// The key that must be used in place of such an option, or NULL.
static const char *graph_key(NvccRole role)
{
    switch (role) {
    case NVCC_ARCH:
    case NVCC_CODE:
    case NVCC_GENCODE:
        return "archs";
    case NVCC_RDC:
    case NVCC_COMPILE_RELOCATABLE:
    case NVCC_COMPILE_WHOLE:
        return "rdc";
    case NVCC_LTO:
        return "lto";
    case NVCC_CCBIN:
        return "tools.cxx";
    case NVCC_LANGUAGE:
        return "language";
    default:
        return NULL;
    }
}

// nvcc takes these for a compile too, but the host compiler links, and never sees them.
static const char *link_key(NvccRole role)
{
    switch (role) {
    case NVCC_LIBRARY:
        return "libs";
    case NVCC_LIBRARY_FOLDER:
        return "lib_dirs";
    case NVCC_LINKER_FLAGS:
        return "link_flags";
    case NVCC_CUDART:
        return "cudart";
    case NVCC_SHARED:
        return "type";
    default:
        return NULL;
    }
}

static void note_if_idle(Scope *scope, const cJSON *origin, const NvccArg *arg)
{
    const char *written = arg->words.items[0];
    const char *key = link_key(arg->role);
    if ((key || arg->role == NVCC_WATCH_NVCC) && map_add(&scope->noted, written))
        note("%s: \"%s\" in \"nvcc_flags\" %s",
             place_text(document_place(scope->document, item_starting(origin, written))), written,
             key ? str_format("does not reach the link; use the key \"%s\"", key)
                 : "has no effect, since nvcc only plans the steps");
}

bool nvcc_flags_check(Scope *scope, const cJSON *origin, StrList *flags)
{
    NvccArgs parsed = {0};
    if (!nvcc_args_parse(*flags, &parsed, &scope->watched))
        return document_blame(scope->document, origin);
    EACH (arg, parsed) {
        const char *written = arg->words.items[0];
        const char *key = graph_key(arg->role);
        note_if_idle(scope, origin, arg);
        if (!key && !nvcc_option_is_mode(arg->role) && arg->role != NVCC_OUTPUT)
            continue;
        fail_at(scope->document, item_starting(origin, written), "\"%s\" cannot stand in \"nvcc_flags\"",
                written);
        return key ? hint("use the key \"%s\"", key)
                   : hint("the target's \"type\" and \"output\" say what is made");
    }
    *flags = nvcc_args_for_plan(parsed);
    return true;
}
