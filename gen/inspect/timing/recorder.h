// Running a command with the recorder in it: the library that the CUDA driver loads into each of its
// processes. That is built from templates/recorder.c against the user's CUPTI.
#pragma once

#include "base/process.h"
#include "inspect/gpu/cupti.h"
#include "inspect/timing/launches.h"
#include "workspace/query.h"

typedef struct {
    Toolchain toolchain;
    Cupti cupti;
    const char *library;
} Recorder;

typedef struct {
    StrList command;
    ProcessResult process;
    Bytes output;         // the same, with any NUL in it
    bool was_interrupted; // by Ctrl-C, which ends the command but not this process
    bool lacks_gpu;
    Recording recording;
} TimedRun;

bool recorder_prepare(const Toolchain *toolchain, Recorder *recorder);
// Runs `command` once in the working folder, with the NAME=VALUE of `environment` added. False only if there
// was no run: a command that fails has its status in `run`.
bool recorder_run(const Recorder *recorder, StrList command, StrList environment, OutputMode mode,
                  TimedRun *run);

// Fails, with the cause, if CUPTI refused or there is no launch. A command that failed after some launches
// passes.
bool timed_run_check_launches(const TimedRun *run);
// Adds a sentence for each way in which launches may be missing, and warns of those that are new.
void timed_run_name_left_out(const TimedRun *run, StrList *left_out);
// Whether the GPU may have been busy for longer than the launches show.
bool timed_run_is_partial(const TimedRun *run);
// Fails, with how it ended, unless the command's status is 0.
bool timed_run_check_status(const TimedRun *run);
// Whether it has failed for a cause that no other program would escape.
bool timed_run_rules_out_others(const TimedRun *run);
// The same with the toolchain of that project, as `defines` choose it.
bool tools_find_recorder(const Query *query, StrList defines, Recorder *recorder);
