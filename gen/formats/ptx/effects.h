// What a statement does besides writing registers. An instruction that is not known here may do anything to
// memory.
#pragma once

#include "formats/ptx/listing.h"

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST, SPACE_PARAM } StateSpace;

typedef struct {
    const Statement *statement;
    bool reads, writes; // memory. A barrier counts as a write, since it brings in those of other threads
    bool branches;      // a label too
    bool is_barrier;    // or a fence
    bool is_handshake;  // it can order threads that are in different parts of the code

    // Of a plain load or store. For all else the size is 0.
    size_t size, element_size;
    StateSpace space;
    const PtxSymbol *base; // NULL if the function does not declare it
    int64_t offset;
    uint64_t base_shape; // also for such a base
} Effects;

Effects effects_of(const Statement *statement);
// Whether the mention decides if, or where, its statement acts: a guard, or part of an address.
bool mention_steers(const Mention *mention);
// Floating-point arithmetic, which the compiler does not reassociate.
bool is_float_arithmetic(const Statement *statement);
