// What each kind of step does.
#pragma once

#include "step/step.h"

// compilers.c
bool run_frontend(Step *step);
bool run_host(Step *step);
bool run_compile(Step *step);

// device_code.c
bool run_guard(Step *step);
bool run_ptxas(Step *step);
bool run_fatbin(Step *step);
bool run_copy(Step *step);
bool run_sass(Step *step);
bool guard_leftovers(const Step *step);

// objects.c
bool run_merge(Step *step);
bool run_embed(Step *step);
bool run_link(Step *step);
bool run_command(Step *step);
// Writes the source that stands for the fatbin in the host compile.
bool write_fatbin_wrapper(const Step *step);

// nvlink.c
bool run_nvlink(Step *step);
