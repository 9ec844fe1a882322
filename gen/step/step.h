// One edge of the graph, as it runs.
#pragma once

#include "graph/graph.h"

typedef enum { DRIVER_NINJA, DRIVER_MAKE, DRIVER_STAND_IN } Driver;

typedef struct {
    // From whoever runs the graph.
    Layout layout;
    Driver driver;
    const char *stamp; // the text to leave in the stamp file on success, or NULL
    size_t slots;      // how many heavy steps may run at once; 0 for a light step

    // From the rule.
    StepKind kind;
    StrList inputs, outputs, scratch;
    StrList editable, unchecked, leftovers, members, environment;
    const char *launcher, *module, *fatbin, *symbol, *target, *tools, *pinned;
    const char *depfile; // "none" for a compiler that writes none
    StrList command, then;

    // While it runs.
    int record;
    StrList dependencies; // the files that the compiler turned out to read
    const char *link_folder;
} Step;

// `arguments` are a rule's. The working folder must be the project's root.
bool step_parse(StrList arguments, Step *step);
bool step_run(Step *step);
