// Running programs, never through a shell. A program's status is never lost or made up, and it starts with
// SIGCHLD at its default, even if this process was started with that ignored.
#pragma once

#include "base/list.h"

#include <sys/types.h>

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

// `folder` may be NULL. Any status but 0 leaves an error recorded.
ProcessResult process_run(StrList argv, const char *folder, OutputMode mode);
// For a process that ends on an error: the status of the last program that it ran, if that failed; else 1.
int process_failure_status(void);
// For a signal handler: sends it on to the program that process_run is waiting for, if there is one.
void process_pass_signal(int number);
// Returns only on failure.
bool process_replace(StrList argv);

// Call before a fork of your own: while SIGCHLD is ignored, the kernel throws children's statuses away.
bool process_keep_statuses(void);
// Waits for the end of the child `pid`, through any signals.
bool process_wait(pid_t pid, int *wait_status);
int process_exit_status(int wait_status);
// "exited with status 3", or "was ended by a signal: Aborted".
const char *process_ending(int status) NEVER_NULL;
