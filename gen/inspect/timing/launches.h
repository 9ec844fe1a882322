// What the recorder saw of one run of a command. All its processes append lines to one file:
//
//   cupti PATH        the library that a process uses
//   start PROGRAM     it records from here on
//   module HASH       it has loaded this device code
//   kernel NAME       the launches that follow are of this kernel
//   launch START END REGISTERS (X,Y,Z) (X,Y,Z) [PROCESS STREAM]
//   launches-kernels  the process has loaded code that launches kernels from the GPU
//   launches-graphs   the same for graphs
//   dropped COUNT     CUPTI had no room for so many records
//   refused REASON    CUPTI does not work
//   swapped NUMBER    the swapper has found that fatbin
//   end               the process has handed over all its records
#pragma once

#include "inspect/gpu/figures.h"

typedef struct {
    const char *name; // mangled
    Dim3 grid, block;
    uint32_t registers;
    // In nanoseconds. A dependent launch begins early, and waits for the one before it in its stream; its
    // start is then that one's end.
    uint64_t start, end;
    uint64_t stream; // with its process; 0 if it is not known
    size_t number;   // of its record
} Launch;

typedef VEC(Launch) Launches;

typedef struct {
    Launches launches;
    size_t started, ended; // processes
    size_t dropped;        // launches without a record, or with a torn one
    size_t untimed;        // those with a record but no times, such as one that still ran at the exit
    bool launches_kernels, launches_graphs;        // from the GPU, where CUPTI may not see them
    StrList modules, libraries, refusals, swapped; // each without repeats
} Recording;

Recording recording_parse(Bytes text);
// By their starts, as for qsort.
int launch_order(const Launch *first, const Launch *second);

bool dim3_equal(Dim3 a, Dim3 b);
