// What a kernel's PTX says about the memory behind its parameters and variables. It is a guess, from which
// instructions feed which, and only names types: all memory is compared, whatever it says.
#pragma once

#include "edits/changes/dependencies.h"
#include "inspect/replay/element.h"

// Where an address comes from.
typedef struct {
    const char *variable; // NULL for a parameter
    size_t parameter, offset;
    bool is_indirect; // it was loaded from the memory there
} AddressOrigin;

typedef struct {
    bool exists, is_mixed;
    bool has_integers;    // results of signed arithmetic, which are no packed floats
    ElementType computed; // the floating-point arithmetic that makes the values
    ElementType declared; // by the store itself, which may only move bits
} StoredType;

typedef struct {
    AddressOrigin origin;
    StoredType stored;
    bool is_loaded;
} MemoryUse;

typedef struct {
    VEC(MemoryUse) uses;
    StoredType all; // of all stores to global memory together
    bool has_tensor_store;
} KernelStores;

// `reached` has the kernel's functions and variables, itself first.
KernelStores kernel_stores(PtxItems reached);
// Zeros if nothing is known.
MemoryUse stores_through(const KernelStores *stores, AddressOrigin origin);
// What follows the opening brace of a function, without line information.
Bytes function_body(Bytes function);
