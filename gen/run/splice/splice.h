// Assembles only the kernels that have changed, and puts them into the last cubin. The result is byte for
// byte what ptxas makes of the whole file, or there is none.
#pragma once

#include "base/list.h"

typedef struct {
    StrList command; // ptxas and its flags, without the files
    const char *launcher;
    const char *setup;          // stands for the tools and the command
    const char *before, *after; // the PTX
    Bytes cubin;                // what `command` made of `before`, without a word
    const char *folder;         // for temporary files
    const char *cache;          // a file for the changed kernels' cubin, which the next edit may need
    bool at_any_cost;           // even if the whole file would take no longer
} SpliceJob;

typedef struct {
    const char *why_not; // NULL if there is a cubin
    Bytes cubin;
    size_t kernels, assembled;
} Spliced;

// Ask why_uncompared first.
Spliced splice_kernels(const SpliceJob *job);
