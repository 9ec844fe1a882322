// The same standard input for every run of a command. A file is read again from where it stood. Of a pipe or
// a socket, only what a run reads is taken, so that none has to wait for its end; later runs get a copy.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int descriptor; // for the run to read
    pid_t feeder;   // 0 if there is none
    int control;
} RunInput;

// One at a time. Close it once the run has ended.
bool run_input_open(RunInput *input);
void run_input_close(const RunInput *input);
