// Both ends of a replay: the process that runs a job's launches, and the call that starts it.
#pragma once

#include "base/process.h"
#include "inspect/replay/job.h"
#include "inspect/replay/results.h"

// Adds a result for each launch, in their order. `scratch` is a folder to work in.
bool replayer_run(ReplayJob job, const char *scratch, Results *results);
// Runs each launch once, with your code, under `tool`. The tool's status is in `process`.
bool replayer_run_under(ReplayJob job, StrList tool, OutputMode mode, const char *scratch,
                        ProcessResult *process);

// The hidden command.
bool replayer_main(StrList arguments);
