// What the compiler changed between the two bases, in forms that are quick to look up.
#pragma once

#include "ptx/listing.h"

// Keys, each as often as it was added. Sort it before you count.
typedef VEC(uint64_t) Tally;

void tally_sort(Tally *tally);
size_t tally_count(const Tally *tally, uint64_t key);

// A stretch of the new base, between two of its statements.
typedef struct {
    const Statement *after, *before;
} Window;

typedef struct {
    const Listing *old_base, *new_base;
    // Of the statements that only the new base has.
    Tally new_families, new_outlines, new_mnemonics;
    // The shapes of those that only the old base has, and of all that a copy made by the edit would lag
    // behind.
    Tally lost_shapes, outdated_shapes;
    // By index, how many come before it: effects, in each base; effects that only the new base has; and
    // statements of the old base whose twin does not follow that of their predecessor.
    size_t *old_effects, *new_effects, *added_effects, *breaks;
    // By index in the old base, where the place before that statement may now be: after the twins of all
    // earlier effects of its block, and before those of all later ones.
    Window *windows;
    // The same for all statements. Its ends change places if the compiler moved one across.
    Window *extents;
} Drift;

// Also fills in what became of each symbol of the old base.
Drift drift_measure(Listing *old_base, const Listing *new_base);
uint64_t mnemonic_key(const Statement *statement);
