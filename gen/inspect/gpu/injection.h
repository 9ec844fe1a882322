// Running a user's command with a library that the CUDA driver loads into each of its processes.
#pragma once

#include "base/process.h"

typedef struct {
    ProcessSpec program;
    const char *library;
    OutputMode output;
    const char *scratch; // a file or folder to remove if a signal ends this process
} Injection;

// False only if there was no run: a command that fails has its status in `result`. A first Ctrl-C ends the
// command but not this process, since its launches so far are still worth showing. Each run gets all of the
// standard input.
bool injection_run(Injection injection, ProcessResult *result, bool *was_interrupted);
