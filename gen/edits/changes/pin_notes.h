// What a pin begins with, for those who review it. None of it bears on the build.
#pragma once

#include "base/list.h"

// By how much the results may differ from those of the compiler's code.
typedef struct {
    double rtol, atol;
} PinTolerance;

typedef struct {
    double speedup; // over the compiler's code; 0 if none has been measured
    const char *gpu, *toolkit;
    const char *code; // the pin_code_digest of what was measured
} PinGain;

typedef struct {
    StrList why; // lines
    PinTolerance tolerance;
    PinGain gain;
    StrList diff; // a line that counts the changes, then the first of them
} PinNotes;

#define DIFF_REMOVED "// - "
#define DIFF_ADDED "// + "
#define DIFF_MORE "// ..."

// Whether all of `text` is a finite number that is not negative, as a tolerance or a speedup is.
bool amount_parse(const char *text, double *amount);
// "1.12x on NVIDIA H200 with CUDA 13.0.88, code 5f0c9a3e11d2"
const char *gain_text(PinGain gain) NEVER_NULL;
// Its speedup is 0 if the text is none.
PinGain gain_parse(const char *text);
