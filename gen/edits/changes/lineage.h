// Which of two versions of an item an edit was made on, judged by their lines.
#pragma once

#include "formats/ptx/module.h"

#include <stdint.h>

// The hash of each line without its white space, sorted.
typedef VEC(uint64_t) LineSet;

// With the comments above it. Empty for NULL.
Bytes item_with_lead(const PtxItem *item);
LineSet lines_of(Bytes text);
// How many lines only one of them has.
size_t lines_distance(LineSet a, LineSet b);
// Whether `edit` shows signs of `older`: it has as many lines that only `older` has as lines that only
// `newer` has. If it has none of either, it must be nearer to `older`, as when it lacks all that was added
// since.
bool lines_stem_from(LineSet edit, LineSet older, LineSet newer);
