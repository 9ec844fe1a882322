// The NVVM IR that cicc's front end writes, as far as it takes to tell which kernels have changed.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef VEC(size_t) Indices;

// A function or a variable.
typedef struct {
    const char *name;
    // Of its own definition. Places in the source do not count, nor do the numbers that run through a module.
    uint64_t hash;
    Indices uses; // the globals that it names, but for literals, which count by their content
    bool is_kernel;
    bool is_root;     // the host can reach it
    bool is_writable; // a variable of this module
    // A function's body in the bitcode.
    size_t body_offset, body_size;
    unsigned body_width;
} IrGlobal;

typedef struct {
    Bytes bitcode;
    VEC(IrGlobal) globals;
    uint64_t hash; // of what belongs to no global
} IrModule;

// False for a damaged file, and for one with a record of an unknown kind.
bool ir_read(Bytes bitcode, IrModule *module);
// The bitcode with an empty body for each kernel that `keeps` does not mark. It has an entry for each global.
Bytes ir_with_kernels(const IrModule *module, const bool *keeps);
