// Running programs, never through a shell.
#pragma once

#include "base/list.h"

typedef enum {
    OUTPUT_INHERIT,
    OUTPUT_TO_STDERR,
    OUTPUT_CAPTURE_STDOUT,
    OUTPUT_CAPTURE_BOTH,
} OutputMode;

typedef struct {
    int status; // 128 plus the signal for a program that was killed; 127 for one that did not start
    const char *output;
} ProcessResult;

// `folder` may be NULL. Any status but 0 leaves an error recorded.
ProcessResult process_run(StrList argv, const char *folder, OutputMode mode);
// Returns only on failure.
bool process_replace(StrList argv);
int process_exit_status(int wait_status);
