// What a command printed in the runs of two sides, compared line by line, as bytes.
#pragma once

#include "inspect/timing/comparison.h"

typedef struct {
    size_t line;               // one that differs, from 1; or 0
    const char *other, *yours; // with escapes for what cannot be printed; NULL past the end
    bool is_race;              // that line varies from run to run, but only with your code
    bool is_time;              // it shows a time or a rate
    size_t strays;             // for a race: your runs that lack the line's most common form
    size_t compared;           // lines
    size_t varying;            // lines that differ between runs of one side, and so say nothing
} OutputComparison;

// Gives the first likely race, else the first other difference; one of times comes last.
OutputComparison outputs_compare(RunPairs pairs);
