// Two versions of a function's machine code, line by line. One added instruction renumbers the registers of
// hundreds, so their numbers need not count.
#pragma once

#include "inspect/sass/loops.h"

typedef struct {
    StrList before, after; // the labels of `after` are named like their counterparts
    const char *alignment; // see difference_align
    size_t changed;        // lines
    size_t renumbered;     // of the lines that both have, those whose text differs
} CodeChange;

bool code_change_find(StrList before, StrList after, bool counts_registers, CodeChange *change);
// The hunks of a unified diff. The lines that both have are shown as in `after`.
const char *code_change_hunks(const CodeChange *change, bool has_colour);
// What they do not show, such as a line for each loop whose counts differ:
// "loop .L_x_2: 41 → 44 instructions (float 20 → 23)".
StrList code_change_notes(const CodeChange *change);
