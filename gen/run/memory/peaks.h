// The most memory that each heavy step has taken, in bytes, by which the next build schedules it.
#pragma once

#include "base/layout.h"

#include <stdint.h>

typedef struct {
    const Layout *layout;
    const char *output; // the step's first
    const char *kind;   // steps of one kind stand in for one that has never run
} PeakKey;

uint64_t peak_expected(PeakKey step);
// For a tool that has worked for this process without being its child.
void peak_note(uint64_t bytes);
// Records the peak of this process's tools. If they did only part of their work, it can only rise.
bool peak_record(PeakKey step, bool is_partial);
