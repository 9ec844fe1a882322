// One step, as it runs.
#pragma once

#include "base/layout.h"
#include "graph/step.h"

typedef enum { DRIVER_NINJA, DRIVER_MAKE, DRIVER_STAND_IN } Driver;

typedef struct {
    Step step;
    // From whoever runs the graph.
    Layout layout;
    Driver driver;
    const char *stamp; // the text to leave in the stamp file on success, or NULL
    size_t slots;      // how many heavy steps may run at once; 0 for a light step

    // While it runs.
    int record;
    StrList dependencies; // the files that the compiler turned out to read
    const char *link_folder;
} Run;
