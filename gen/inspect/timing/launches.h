// What the recorder saw of one run of a command. All its processes append lines to one file:
//
//   cupti PATH        the library that a process uses
//   start PROGRAM     it records from here on
//   module HASH       it has loaded this device code
//   kernel NAME       the launches that follow are of this kernel
//   launch START END REGISTERS (X,Y,Z) (X,Y,Z)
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
    uint64_t start, end; // in nanoseconds
} Launch;

typedef VEC(Launch) Launches;

typedef struct {
    Launches launches;
    size_t started, ended; // processes
    size_t dropped;        // launches without a record, or with a torn one
    size_t untimed;        // those with a record but no times, such as one that still ran at the exit
    StrList modules, libraries, refusals, swapped; // each without repeats
} Recording;

Recording recording_parse(Bytes text);

bool dim3_equal(Dim3 a, Dim3 b);
