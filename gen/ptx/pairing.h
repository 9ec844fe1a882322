// Which statement and symbol of one listing is which of another. This is the best guess; doubts.h judges it.
#pragma once

#include "ptx/listing.h"

// Sets `edited` and `moved`. An edit keeps the names of its base, so this goes by the text. Call it first.
void pair_with_edit(Listing *old_base, Listing *edit);
// Sets `twin`, `is_same` and `is_contested`, by the flow of data. Returns whether only the numbering differs.
bool pair_bases(Listing *old_base, Listing *new_base);
// The key of what a function has once, such as a directive or a declaration; 0 for all else.
uint64_t identity_of(const Statement *statement);
// Whether `now` is `statement` with each symbol replaced by its twin.
bool is_renamed_as(const Statement *statement, const Statement *now);
bool has_same_text(const Statement *a, const Statement *b);
