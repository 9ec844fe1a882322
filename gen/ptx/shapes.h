// What a statement looks like and what it does, as far as a merge has to know.
#pragma once

#include "ptx/listing.h"

// Reads a function, and fills in all that does not depend on another.
Listing *listing_read(Bytes function);
// Never 0.
uint64_t shape_mix(uint64_t hash, uint64_t more);
// Integer sums and products, through which the compiler moves constants.
bool is_linear(const Statement *statement);
bool is_bitwise(const Statement *statement);
