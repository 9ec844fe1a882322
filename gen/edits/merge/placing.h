// Where each statement of the edit goes in the new base.
#pragma once

#include "formats/ptx/listing.h"

// One statement of the result, in as many of the three versions as have it.
typedef struct {
    const Statement *old, *edit, *now;
    // Twice the index in the new base for a row that comes before that statement, and one more for its own.
    size_t slot;
    size_t order;         // within a slot
    size_t old_index;     // for a statement that the edit added: of the one that it comes before
    bool is_agreed;       // the compiler made the edit's change too
    const char *conflict; // its reason, or NULL
} MergeRow;

typedef struct {
    VEC(MergeRow) rows;
    size_t *of_old, *of_edit; // by index, the number of its row
} MergeRows;

// In the order of the edit, and then what only the new base has. Added code with no place is a conflict.
MergeRows rows_place(const Listing *old_base, const Listing *edit, const Listing *new_base);
// Into the order of the result. `of_old` and `of_edit` no longer hold.
void rows_sort(MergeRows *rows);
bool row_is_edited(const MergeRow *row);
// Whether the result has a change of the edit's here, other than in a register's declaration.
bool row_is_carried(const MergeRow *row);
// Whether the edit changed nothing but cache hints, which leave all values as they are.
bool row_is_hint(const MergeRow *row);

// conflicts.c. Sets `conflict` and `is_agreed` in the rows that the edit changed.
void conflicts_find(const Listing *edit, const Listing *new_base, MergeRows *rows);

// def_use.c. Where new code reads what the edit no longer computes, as with a constant that the compiler
// shares, the arithmetic comes back. Any other missing write is a conflict, and so is a write of the edit's
// that has lost all its reads.
void def_use_repair(MergeRows *rows);
