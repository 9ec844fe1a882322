// Finding the registers, labels and variables of a function, and where it reads and writes them.
#pragma once

#include "formats/ptx/listing.h"

// Fills in the symbols, and the statements' mentions and asides.
void symbols_resolve(Listing *listing);
// The range that a name such as %r5 would belong to, or NULL.
PtxSymbol *symbols_range_of(const Listing *listing, Bytes name);
// Whether the statement declares one range and nothing else.
bool declares_range(const Statement *statement);
bool declares_registers(const Statement *statement);
