// What a statement looks like and what it does, as far as a merge has to know.
#pragma once

#include "formats/ptx/listing.h"

// Reads a function, and fills in all that does not depend on another.
Listing *listing_read(Bytes function);
// Never 0.
uint64_t shape_mix(uint64_t hash, uint64_t more);
uint64_t shape_mix_text(uint64_t hash, Bytes text);
// The key of the heading and of the body's two braces; 0 for all else.
uint64_t frame_of(const Statement *statement);
// The same for all that a function has only once, such as a directive or a declaration.
uint64_t identity_of(const Statement *statement);
// The position of a mention, but the same for two that may trade places.
size_t mention_role(const Mention *mention);
