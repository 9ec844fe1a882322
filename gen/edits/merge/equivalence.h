// What the compiler's new code provably computes as its old code did. pairing.h only guesses which statements
// correspond; here each guess is checked, so a wrong one can cost a proof but cannot give one.
#pragma once

#include "edits/merge/dependence.h"

// A statement outside of these slices has a twin with the same operation, on the same values, under the same
// conditions. Each cause is a statement of either base that the compiler changed, added or removed.
typedef struct {
    Slice old, now;
    const Map *changed_names;
} Differences;

// `changed_names` are the functions and variables of the module that have changed, or reach one that has.
Differences differences_find(const Listing *old_base, const Listing *new_base, const Map *changed_names);
// The first of `names` that the statement holds, or NULL.
const char *name_among(const Statement *statement, const Map *names);
// Whether two plain loads or stores have the same opcode and the same form of guard and address.
bool is_same_access(const Effects *a, const Effects *b);

// Each of these gives a cause, or NULL if there is no such difference.

// In the parameters and the directives, which say how the function may be called.
const Statement *difference_in_interface(const Differences *differences);
// In the accesses and their addresses, the barriers, the calls or the control flow. Stored data does not
// count.
const Statement *difference_in_effects(const Differences *differences);
// In the order of the statements that both have.
const Statement *difference_in_order(const Differences *differences);
