// One function's machine code as text, without what shifts when code is added before it.
#pragma once

#include "base/list.h"

// From the output of `nvdisasm --print-code`; empty if the function has no section there. The lines have no
// addresses and no padding, and the labels are numbered in order.
StrList sass_lines(const char *listing, const char *symbol);
// With all labels alike, to find the lines that two versions share.
StrList sass_without_labels(StrList lines);
// Gives the labels of `lines` the names of their counterparts in `old`. `alignment` has a character for each
// line: '-' if only `old` has it, '+' if only `lines` has, and '=' if both have.
StrList sass_relabel(StrList lines, StrList old, const char *alignment);
