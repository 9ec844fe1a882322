// Which statement and symbol of the old base is which of the new. This is a guess; equivalence.h checks it.
#pragma once

#include "formats/ptx/listing.h"

// Sets `twin` and what goes with it, by the flow of data. Returns whether only the numbering differs.
bool pair_bases(Listing *old_base, Listing *new_base);
// The same operand of its statement's twin, or NULL.
const Mention *mention_in_twin(const Mention *mention);
// Whether `now` is `statement` with each symbol replaced by its twin.
bool is_renamed_as(const Statement *statement, const Statement *now);
