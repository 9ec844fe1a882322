// The children that a process looks after while it also waits for signals, a descriptor or a deadline. A
// process has at most one open set, since that collects all its children.
#pragma once

#include "base/process.h"
#include "base/signals.h"

#include <stdint.h>

enum { NO_DESCRIPTOR = -1, NO_TIMEOUT = -1 };

typedef struct {
    ProcessBody *body;
    void *context;
    int orphan_signal; // what it gets if this process ends first, even by SIGKILL; 0 for nothing
    // A process group of its own, so that it can be ended with all that it has started. It then has no input.
    bool has_group;
} SubprocessSpec;

typedef struct {
    void *context;
    pid_t pid;
    pid_t group; // 0 if it has none, or nothing is left of it
    bool is_running;
    int status; // as a shell has it
    int signal; // that killed it, or 0
} Subprocess;

typedef struct {
    HeldSignals signals;
    VEC(Subprocess *) started, finished;
    size_t taken; // of the finished
    size_t running;
} SubprocessSet;

// Holds the signals until subprocesses_close. The children start with them free.
bool subprocesses_open(SubprocessSet *set, Heed heed);
void subprocesses_close(const SubprocessSet *set);
// NULL on failure.
Subprocess *subprocesses_start(SubprocessSet *set, SubprocessSpec spec);
// Until a child ends, a signal asks for the end, `descriptor` can be read, or `milliseconds` have passed.
Interruption subprocesses_wait(SubprocessSet *set, int descriptor, int64_t milliseconds);
// Each child that has ended, once; then NULL.
Subprocess *subprocesses_next_finished(SubprocessSet *set);
// Sends the signal to the child or its group, and SIGKILL to what outlasts it. Returns when all are gone.
void subprocesses_end(SubprocessSet *set, const Subprocess *child, int number);

// Runs a program as if in this process's place: it gets the signals that are sent here, SIGKILL too. If it
// fails, they stay held, so that the caller can finish and then end as it did. NULL if there is no process
// for it.
const Subprocess *subprocess_run_in_front(StrList argv);

// A child for each item of an array, with that item as its context.
typedef struct {
    void *items;
    size_t count, item_size;
    size_t jobs; // at most so many at a time
    ProcessBody *body;
    void (*on_end)(const Subprocess *child); // may be NULL
} Pool;

// False if a child has failed, or could not start. A signal is put into `interruption`, and ends the pool: no
// more start, and the rest get SIGTERM, as they do if this process is killed.
bool pool_run(Pool pool, Heed heed, Interruption *interruption);

int64_t milliseconds_now(void);
