// What the steps of one build share lies in a temporary folder, which goes when the build ends in any way.
#pragma once

#include "base/process.h"

typedef struct {
    pid_t owner;     // the Ninja, Make or nvcc wrapper that runs the steps
    bool has_driver; // it is one of the first two
    const char *identity;
    const char *folder;
} SharedBuild;

// Makes nothing on disk. Fails if no process can be told to be the build.
bool shared_build_find(SharedBuild *build);
// Makes the folder, unless another step has.
bool shared_build_open(const SharedBuild *build);
bool shared_build_is_over(const SharedBuild *build);
// Runs `body` in a process that holds none of the step's descriptors, and that nobody waits for. It keeps
// `kept`, unless that is negative.
bool shared_build_detach(ProcessBody *body, void *context, int kept);
