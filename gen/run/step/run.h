// One step, as it runs.
#pragma once

#include "rules/fresh/up_to_date.h"
#include "rules/graph/step.h"
#include "run/share/share.h"

typedef struct {
    Step step;
    // From whoever runs the graph.
    Layout layout;
    const Backend *backend; // NULL for the nvcc wrapper
    const char *command;    // the fingerprint by which it tells a changed command
    bool is_heavy;          // it queues for memory
    int64_t ptx_date;       // for the editable PTX that a guard writes, in seconds; 0 for the present
    JobLender lender;

    bool is_alone; // its compiler has been killed for memory, so nothing else may hold any

    // For each try.
    Tracker tracker;
    StrList named; // the files that the command's arguments and the setting "inputs" name
    const char *link_folder;
    bool is_partial; // its tools have done only a part of their usual work
} Run;
