#include "adopt/wrapper/invocation.h"

#include "base/path.h"
#include "model/project/sources.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const link_outputs[NVCC_ROLE_COUNT] = {
    [NVCC_DEVICE_LINK] = "a_dlink.o", [NVCC_ARCHIVE] = "a.a", [NVCC_LINK] = "a.out"};

static NvccRole read_mode(NvccArgs args)
{
    NvccRole mode = NVCC_OTHER;
    bool compiles = false;
    EACH (arg, args) {
        if (nvcc_option_asks_for_object(arg->role)) {
            compiles = true;
        } else if (nvcc_option_is_mode(arg->role)) {
            if (mode != NVCC_OTHER && mode != arg->role)
                return NVCC_UNSPLIT_MODE;
            mode = arg->role;
        }
    }
    if (mode == NVCC_OTHER)
        return compiles ? NVCC_COMPILE : NVCC_LINK;
    if (compiles && link_outputs[mode])
        return NVCC_UNSPLIT_MODE;
    return mode;
}

Invocation invocation_read(NvccArgs args)
{
    Invocation invocation = {.args = args, .mode = read_mode(args)};
    EACH (arg, args) {
        if (arg->role == NVCC_INPUT)
            ADD(&invocation.inputs, arg->value);
        else if (arg->role == NVCC_RDC)
            invocation.relocatable = str_equal(arg->value, "true");
        else if (arg->role == NVCC_COMPILE_RELOCATABLE)
            invocation.relocatable = true;
        else if (arg->role == NVCC_COMPILE_WHOLE)
            invocation.relocatable = false;
    }
    return invocation;
}

static bool is_linkers_input(const char *input)
{
    return str_among(path_extension(input), ".o .a .so");
}

static bool is_small_number(const char *text)
{
    enum { MOST_DIGITS = 9 };
    return *text && strlen(text) <= MOST_DIGITS && !text[strspn(text, "0123456789")];
}

static bool has_plain_value(const NvccArg *arg)
{
    switch (arg->role) {
    case NVCC_LANGUAGE:
        return str_among(arg->value, "c c++ cu");
    case NVCC_THREADS:
        return str_ends(arg->words.items[0], "-jobserver") || is_small_number(arg->value);
    case NVCC_OUTPUT:
    case NVCC_OUTPUT_FOLDER:
        // nvcc's shell would take the quotes off.
        return *arg->value && !strchr(arg->value, '"');
    case NVCC_DEPFILE:
        return *arg->value;
    default:
        return true;
    }
}

bool invocation_is_plain(const Invocation *invocation)
{
    const NvccArgs args = invocation->args;
    EACH (arg, args)
        if (!has_plain_value(arg))
            return false;
    // To nvcc, -x makes a source even of an object.
    EACH (input, invocation->inputs)
        if (nvcc_args_find(args, NVCC_LANGUAGE) && is_linkers_input(*input))
            return false;
    return invocation_asks_for_depfile(invocation) || !nvcc_args_find(args, NVCC_DEPFILE);
}

bool invocation_asks_for_depfile(const Invocation *invocation)
{
    return nvcc_args_find(invocation->args, NVCC_DEPS) || nvcc_args_find(invocation->args, NVCC_USER_DEPS);
}

bool invocation_links(const Invocation *invocation)
{
    return link_outputs[invocation->mode] != NULL;
}

Product invocation_product(const Invocation *invocation)
{
    switch (invocation->mode) {
    case NVCC_PTX:
        return PRODUCT_PTX;
    case NVCC_CUBIN:
        return PRODUCT_CUBIN;
    case NVCC_FATBIN:
        return PRODUCT_FATBIN;
    case NVCC_OPTIXIR:
        return PRODUCT_OPTIXIR;
    default:
        return PRODUCT_OBJECT;
    }
}

Language invocation_language(const Invocation *invocation, const char *input)
{
    const NvccArg *forced = nvcc_args_find(invocation->args, NVCC_LANGUAGE);
    if (!forced || is_linkers_input(input))
        return source_language(input);
    if (str_equal(forced->value, "cu"))
        return LANGUAGE_CUDA;
    if (str_equal(forced->value, "c++"))
        return LANGUAGE_CXX;
    if (str_equal(forced->value, "c"))
        return LANGUAGE_C;
    return LANGUAGE_UNSET;
}

bool invocation_has_host_source(const Invocation *invocation)
{
    EACH (input, invocation->inputs) {
        const Language language = invocation_language(invocation, *input);
        if (language == LANGUAGE_C || language == LANGUAGE_CXX)
            return true;
    }
    return false;
}

size_t invocation_threads(const Invocation *invocation)
{
    const NvccArg *threads = nvcc_args_find(invocation->args, NVCC_THREADS);
    if (!threads || !*threads->value)
        return 0;
    const size_t count = strtoul(threads->value, NULL, 10);
    return count ? count : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

const char *invocation_output(const Invocation *invocation, const char *input)
{
    const NvccArg *named = nvcc_args_find(invocation->args, NVCC_OUTPUT);
    const NvccArg *folder = nvcc_args_find(invocation->args, NVCC_OUTPUT_FOLDER);
    if (named)
        return named->value;
    const char *name = link_outputs[invocation->mode];
    if (!name)
        name = str_concat(path_stem(input), product_extension(invocation_product(invocation)));
    return folder ? path_join(folder->value, name) : name;
}
