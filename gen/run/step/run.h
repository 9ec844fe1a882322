// One step, as it runs.
#pragma once

#include "rules/fresh/up_to_date.h"
#include "rules/graph/step.h"

typedef struct {
    Step step;
    // From whoever runs the graph.
    Layout layout;
    const Backend *backend; // NULL for the nvcc wrapper
    const char *command;    // the fingerprint by which it tells a changed command
    size_t slots;           // how many heavy steps may run at once; 0 for a light step
    int64_t ptx_date;       // for the editable PTX that a guard writes, in seconds; 0 for the present

    // For each try.
    Tracker tracker;
    StrList named; // the files that the command's arguments and the setting "inputs" name
    const char *link_folder;
} Run;
