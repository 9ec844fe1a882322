// A build or a run, in a process group of its own, so that it can be ended with all that it has started.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t group; // 0 once nothing is left of it
    bool is_running;
    int status; // as a shell has it
} Job;

typedef bool JobBody(const void *context);

// Blocks those that ask a process to end, and SIGCHLD. Returns a descriptor from which this process, and each
// that it forks, reads its own; or -1.
int signals_take_over(void);
// Reads the signals that have come. True if one of them asks for the end.
bool signals_ask_for_end(int signals);

// Calls `body` in a new process, which has no input, and prints its error.
bool job_start(Job *job, JobBody *body, const void *context);
// Collects the processes that have ended.
void job_collect(Job *job);
// SIGTERM, and SIGKILL for what outlasts it. Returns when all are gone.
void job_end(Job *job);

int64_t milliseconds_now(void);
