// One function's machine code, in each cubin that the build makes of it.
#pragma once

#include "formats/binary/cubin.h"
#include "inspect/sass/code_change.h"
#include "workspace/one_function.h"

typedef struct {
    StrList lines;
    FunctionUsage usage; // only where two versions are compared
} MachineCode;

typedef enum {
    SASS_LISTING,           // of `now` alone
    SASS_UNTOUCHED,         // the function has no edit and no pin
    SASS_SAME,              // byte for byte
    SASS_SAME_INSTRUCTIONS, // but other scheduling or constants
    SASS_DIFFERENT,
} SassKind;

typedef struct {
    SassKind kind;
    const char *title;
    const char *change; // "edited" or "pinned"
    MachineCode before, now;
    CodeChange lines;
} SassRow;

typedef VEC(SassRow) SassRows;

typedef enum { SASS_LIST, SASS_DIFF, SASS_DIFF_WITH_REGISTERS } SassMode;

// A diff is against the compiler's code. Where some files do not build, it fails, with the rows of the
// others.
bool sass_rows(const OneFunction *found, SassMode mode, SassRows *rows);
