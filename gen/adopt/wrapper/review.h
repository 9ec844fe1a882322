// What `cuninja exec` does around its command, so that no output is left without an edit or a pin. It goes by
// the files, whatever the command is.
#pragma once

#include "adopt/wrapper/plain_outputs.h"
#include "adopt/wrapper/remake.h"

typedef struct {
    StrList command;
    const char *start; // the working folder
    int64_t date;      // of the command's start
    Remake remake;
    PlainOutputs plain;
} Review;

// Asks the build to remake each output that lacks something.
bool review_before(StrList command, Review *review);
// Takes back what the build has not acted on. If the command `has_passed`, fails for an output that still
// lacks something.
bool review_after(const Review *review, bool has_passed);
