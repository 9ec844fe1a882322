// One build of `cuninja watch`, and what is printed after it.
#pragma once

#include "cli/options.h"
#include "watch/interests.h"

typedef struct {
    const Options *options;
    int64_t start;    // by the clock that dates files
    int kernel_notes; // the kernels that the last build had
} WatchedBuild;

typedef VEC(Layout) Layouts;

// The working folder, and those that the user's command names.
StrList watch_places(const Options *options);
// The description's build folder, whether or not it exists; or each of the stand-in's.
Layouts watch_layouts(const Options *options, bool of_stand_in);
const char *watch_description(const Options *options);
// The body of a job; takes a WatchedBuild.
bool watch_build(const void *context);
