// What each kind of step does. A body tells the run's tracker of all that it reads besides the step's inputs
// and the files in its command.
#pragma once

#include "run/step/run.h"

typedef bool StepBody(Run *run);

StepBody run_frontend;                                         // frontend.c
StepBody run_host, run_compile;                                // compilers.c
StepBody run_guard, run_ptxas, run_fatbin, run_copy, run_sass; // device_code.c
StepBody run_partial_link, run_embed;                          // objects.c
StepBody run_nvlink, run_link;                                 // link.c
StepBody run_command;                                          // command.c

// Writes the source that stands for the fatbin in the host compile.
bool write_fatbin_wrapper(const Run *run);
const char *fatbin_wrapper_path(const Run *run);
