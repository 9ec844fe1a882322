// Starting one process, never through a shell; subprocess.h looks after several. A program's status is never
// lost or made up, and it starts with SIGCHLD at its default, even if this process was started with that
// ignored.
#pragma once

#include "base/list.h"

#include <sys/types.h>

// As a shell has them. The number of the signal is added to the last.
enum { CANNOT_RUN_STATUS = 126, NOT_FOUND_STATUS = 127, KILLED_STATUS = 128 };

typedef enum {
    OUTPUT_INHERIT,
    OUTPUT_TO_STDERR,
    OUTPUT_CAPTURE_STDOUT,
    OUTPUT_CAPTURE_BOTH,
} OutputMode;

typedef struct {
    // 128 plus the signal for a program that was killed; 127 for one that did not start, or whose end or
    // output could not be read.
    int status;
    const char *output;
} ProcessResult;

typedef struct {
    StrList argv;
    const char *folder; // NULL for this process's own
    StrList settings;   // NAME=VALUE, over the environment
    int output, errors; // descriptors for its standard output and error; 0 for this process's own
} ProcessSpec;

typedef VEC(ProcessSpec) ProcessSpecs;

// What a forked child does. Returns its exit status; unless that is 0, the recorded error is printed.
typedef int ProcessBody(void *context);

// `folder` may be NULL. Any status but 0 leaves an error recorded.
ProcessResult process_run(StrList argv, const char *folder, OutputMode mode);
ProcessResult process_run_spec(ProcessSpec spec, OutputMode mode);
// All at once, for a few quick questions. Gives a result for each.
const ProcessResult *process_run_all(ProcessSpecs specs, OutputMode mode);
// For a process that ends on an error: the status of the last program that it ran, if that failed; else 1.
int process_failure_status(void);
// Returns only on failure.
bool process_replace(StrList argv);
// The same, as the ProcessBody for a ProcessSpec.
int process_become(void *spec);

bool process_spawn(const ProcessSpec *spec, pid_t *pid);
bool process_fork(ProcessBody *body, void *context, pid_t *pid);
// Waits for the end of the child `pid`, through any signals.
bool process_wait(pid_t pid, int *wait_status);
int process_exit_status(int wait_status);
// As process_wait, with the result of process_run.
int process_finish(pid_t pid, const char *name);
// "exited with status 3", or "was ended by a signal: Aborted".
const char *process_ending(int status) NEVER_NULL;

// Sets where the output of `spec` goes. process_output must follow, after the program's end.
bool process_redirect(ProcessSpec *spec, OutputMode mode);
// Joins `status` with what was captured.
ProcessResult process_output(const ProcessSpec *spec, OutputMode mode, int status);

// How many this process may use.
size_t processor_count(void);
