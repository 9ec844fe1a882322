// What a command printed in the runs of two sides, compared line by line, as bytes.
#pragma once

#include "inspect/timing/comparison.h"

typedef struct {
    size_t line;               // the first that differs, from 1; or 0
    const char *other, *yours; // with escapes for what cannot be printed; NULL past the end
    bool is_race;              // that line varies from run to run, but only with your code
    size_t compared;           // lines
    size_t varying;            // lines that differ between runs of one side, and so say nothing
} OutputComparison;

// A likely race comes before any other difference.
OutputComparison outputs_compare(RunPairs pairs);
