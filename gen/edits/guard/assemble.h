// ptxas on a text that is no step's input, with the flags that the build gives it.
#pragma once

#include "edits/guard/editable.h"

typedef struct {
    Bytes cubin;          // empty if ptxas refused the text
    const char *messages; // its lines about the text, without the file's name
} Assembled;

typedef VEC(StrList) Commands;

// One for each cubin that is made of the file, and at least one if ptxas can be found.
Commands ptxas_commands(const Unit *unit, const char *path);
Assembled assemble_text(StrList command, const char *text);
// Fails unless the compiler's PTX still assembles with `changes` in it, on top of the pins in force.
bool check_assembles(const Editable *editable, const Merged *merged, Changes changes);
