// Merging an edit of a PTX function with the compiler's next version of it, by instruction. Each argument is
// one function, from its heading to its last brace, without line information. Any text can be given.
#pragma once

#include "base/map.h"

typedef struct {
    const char *text;
    size_t conflicts;
    // What the compiler changed that may bear on the rest of the edit; NULL if it is proven that nothing
    // does.
    const char *unproven;
} ThreeWay;

// What cannot be placed becomes a conflict, in git's markers. A comment on the "before" side says why.
// `changed_names` are the module's functions and variables that have changed, or that reach one that has.
ThreeWay three_way_merge(Bytes old_base, Bytes edit, Bytes new_base, const Map *changed_names);
// `function` with the registers, labels and other serial numbers of `model` wherever they correspond, so that
// a plain diff shows only real change.
const char *renumbered_like(Bytes function, Bytes model);
