// A ptxas step's quick way: finding what the last cubin was made from, and keeping that for the next.
#pragma once

#include "run/splice/splice.h"
#include "run/step/run.h"
#include "run/step/usage.h"

typedef enum { SPLICE_ON, SPLICE_OFF, SPLICE_CHECK } SpliceMode;

typedef struct {
    SpliceMode mode;
    StrList command; // ptxas and its flags
    Bytes ptx;
    CubinOrigin last, next;
} Assembly;

// From CUNINJA_SPLICE.
bool splice_mode(SpliceMode *mode);
// Empty if ptxas must run on the whole file.
Bytes splice_last_cubin(Run *run, const Assembly *assembly);
// Call once the new cubin is in place.
bool keep_for_next_splice(const Run *run, const Assembly *assembly);
// What that may leave beside `cubin`.
StrList splice_files(const char *cubin);
