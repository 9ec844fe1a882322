// Ninja prints a failed step's whole command before its error, and has no option against that. So its output
// passes through a process that leaves that line out. The rules stay whole, for `ninja -v` and `-t commands`.
#pragma once

#include "base/process.h"

// A zeroed one is at the start of Ninja's output.
typedef struct {
    Buffer line;          // the present one, so far
    bool follows_failure; // so it is held back until it is whole
} CommandFilter;

// What to show of the next piece of output. All but such a command goes on at once.
Bytes command_filter(CommandFilter *filter, Bytes piece);
// As process_run. Where Ninja would have written to a terminal, it still finds one.
ProcessResult relay_run(StrList ninja, OutputMode mode);
