// What one nvcc command line asks for.
#pragma once

#include "model/project/settings.h"
#include "model/toolchain/nvcc_args.h"
#include "model/toolchain/recipe.h"

typedef struct {
    NvccArgs args;
    NvccRole mode; // -dc and -dw count as NVCC_COMPILE; modes that contradict each other as NVCC_UNSPLIT_MODE
    bool relocatable;
    StrList inputs;
} Invocation;

Invocation invocation_read(NvccArgs args);
// Whether nvcc surely takes the options that it is not shown for a plan, and means the same by them.
bool invocation_is_plain(const Invocation *invocation);
bool invocation_asks_for_depfile(const Invocation *invocation);
// Whether it makes one output of all its inputs, and not one of each.
bool invocation_links(const Invocation *invocation);
Product invocation_product(const Invocation *invocation);
Language invocation_language(const Invocation *invocation, const char *input);
// Whether some input is C or C++.
bool invocation_has_host_source(const Invocation *invocation);
const char *invocation_output(const Invocation *invocation, const char *input);
// What --threads asks for, or 0 without it.
size_t invocation_threads(const Invocation *invocation);
