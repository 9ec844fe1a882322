// Running programs, never through a shell.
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
    int status; // 128 plus the signal for a program that was killed; 127 for one that did not start
    const char *output;
} ProcessResult;

// `folder` may be NULL. Any status but 0 leaves an error recorded.
ProcessResult process_run(StrList argv, const char *folder, OutputMode mode);
// Returns only on failure.
bool process_replace(StrList argv);
int process_exit_status(int wait_status);

bool program_is_runnable(const char *path);
// The absolute path of `name`: from the working folder if it holds a slash, else from the list `search`.
const char *program_find(const char *name, const char *search);
const char *program_self(void) NEVER_NULL;
// The value of an environment variable, or NULL if it is unset or empty.
const char *environment_get(const char *name);

// A name that no other process has or will get, or NULL if `pid` has ended.
const char *process_identity(pid_t pid);
// The name of its program, or "".
const char *process_name(pid_t pid);
// 0 if it is unknown.
pid_t process_parent(pid_t pid);
