// A step that fails leaves no record. Under `cuninja watch` it tells what it was going to read instead.
#pragma once

#include "rules/fresh/tracker.h"

typedef struct {
    StrList inputs, folders; // absolute; the folders are those that it searches
} Failure;

typedef VEC(Failure) Failures;

// Has the steps that this process starts tell it. Returns a descriptor for failures_read, or -1.
int failures_listen(void);
Failures failures_read(int descriptor);
// Does nothing if nobody listens.
void failure_tell(const Tracker *tracker);
