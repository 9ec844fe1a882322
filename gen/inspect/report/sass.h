// One function's machine code as text, without what shifts when code is added before it.
#pragma once

#include "base/list.h"

typedef struct {
    size_t address;  // of an instruction
    size_t ptx_line; // in the text that ptxas has read; 0 without line information
} SassPlace;

// The lines have no addresses and no padding, and the labels are numbered in order. Instructions are
// indented.
typedef struct {
    StrList lines;
    VEC(SassPlace) places; // one for each
} SassListing;

// From the output of `nvdisasm --print-code`; empty if the function has no section there.
SassListing sass_read(const char *listing, const char *symbol);
// With all labels alike, to find the lines that two versions share.
StrList sass_without_labels(StrList lines);
// Gives the labels of `lines` the names of their counterparts in `old`. `alignment` has a character for each
// line: '-' if only `old` has it, '+' if only `lines` has, and '=' if both have.
StrList sass_relabel(StrList lines, StrList old, const char *alignment);
