#include "stand_in/invocation.h"

#include "base/path.h"
#include "project/sources.h"

Invocation invocation_read(NvccArgs args)
{
    Invocation invocation = {.args = args, .mode = NVCC_OTHER};
    bool compiles = false;
    EACH (arg, args) {
        ADD(&invocation.inputs, arg->role == NVCC_INPUT ? arg->value : NULL);
        if (arg->role == NVCC_RDC || arg->role == NVCC_COMPILE_RELOCATABLE || arg->role == NVCC_COMPILE_WHOLE)
            invocation.relocatable = arg->role == NVCC_COMPILE_RELOCATABLE || str_equal(arg->value, "true");
        if (arg->role >= NVCC_COMPILE && arg->role <= NVCC_COMPILE_WHOLE)
            compiles = true;
        else if (nvcc_option_is_mode(arg->role))
            invocation.mode = invocation.mode && invocation.mode != arg->role ? NVCC_UNSPLIT_MODE : arg->role;
    }
    if (!invocation.mode)
        invocation.mode = compiles ? NVCC_COMPILE : NVCC_LINK;
    else if (compiles && invocation_links(&invocation))
        invocation.mode = NVCC_UNSPLIT_MODE;
    return invocation;
}

bool invocation_links(const Invocation *invocation)
{
    return invocation->mode >= NVCC_DEVICE_LINK && invocation->mode <= NVCC_LINK;
}

Product invocation_product(const Invocation *invocation)
{
    const bool is_device_code = invocation->mode >= NVCC_PTX && invocation->mode <= NVCC_OPTIXIR;
    return is_device_code ? (Product)(PRODUCT_PTX + (invocation->mode - NVCC_PTX)) : PRODUCT_OBJECT;
}

Language invocation_language(const Invocation *invocation, const char *input)
{
    const NvccArg *forced = nvcc_args_find(invocation->args, NVCC_LANGUAGE);
    if (!forced || str_among(path_extension(input), ".o .a .so"))
        return source_language(input);
    const size_t position = list_find(LIST("cu", "c++", "c"), forced->value);
    return position < 3 ? (Language)(LANGUAGE_CUDA + position) : LANGUAGE_UNSET;
}

const char *invocation_output(const Invocation *invocation, const char *input)
{
    const NvccArg *named = nvcc_args_find(invocation->args, NVCC_OUTPUT);
    const NvccArg *folder = nvcc_args_find(invocation->args, NVCC_OUTPUT_FOLDER);
    if (named)
        return named->value;
    const char *name = NULL;
    if (invocation_links(invocation))
        name = (const char *const[]){"a_dlink.o", "a.a", "a.out"}[invocation->mode - NVCC_DEVICE_LINK];
    else
        name = str_concat(path_stem(input), product_extension(invocation_product(invocation)));
    return folder ? path_join(folder->value, name) : name;
}
