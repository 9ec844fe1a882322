// What an edit did to its base. It keeps the base's names, so this goes by the text.
#pragma once

#include "formats/ptx/listing.h"

// Sets `edited` and `moved`. It borrows `twin`, so call it before pair_bases.
void pair_with_edit(Listing *old_base, Listing *edit);
bool has_same_text(const Statement *a, const Statement *b);
