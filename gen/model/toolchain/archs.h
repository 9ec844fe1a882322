// GPU architectures, from the description's spellings to nvcc's flags.
#pragma once

#include "model/toolchain/recipe.h"
#include "model/toolchain/toolchain.h"

typedef struct {
    const char *number; // "90", "90a"
    bool real, ptx;
} Arch;

typedef VEC(Arch) Archs;

void archs_merge(Archs *archs, Arch arch);
// The numbers of this machine's GPUs, or NULL without one.
const char *archs_of_gpus(const Toolchain *toolchain);
// Adds what `spelling` stands for. `native` holds the GPUs' numbers once they have been asked for.
bool archs_add(Toolchain *toolchain, const char *spelling, const char **native, Archs *archs);
// Explicit -gencode flags: nvcc's shorthands build more than they name.
StrList archs_flags(Archs archs, Product product, bool lto);
// The numbers that the toolkit knows, in order.
StrList archs_offered(const Toolchain *toolchain);
// Asks nvcc for `arch` alone, and fails if it is refused. Otherwise an error that was recorded before still
// is.
bool arch_check_offered(const Toolchain *toolchain, Arch arch);
// What nvcc builds when it is given no architecture.
bool archs_add_default(Toolchain *toolchain, Archs *archs);
