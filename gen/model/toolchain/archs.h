// GPU architectures, from the description's spellings to nvcc's flags.
#pragma once

#include "model/toolchain/recipe.h"
#include "model/toolchain/toolchain.h"

// Between the architectures of one string: CMake's, PyTorch's, and the lines of nvidia-smi.
#define ARCH_SEPARATORS ",; \t\r\n"

typedef struct {
    const char *number; // "90", "90a"
    bool real, ptx;
} Arch;

typedef VEC(Arch) Archs;

// One of "90", "90a-real", "sm_90", "compute_90", "9.0" and "9.0+PTX". Records no error.
bool arch_parse(const char *spelling, Arch *arch);
// Keeps only the oldest, whose PTX the driver can compile for the others. Fails if it cannot.
bool archs_keep_oldest(Archs *archs);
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
