// Make's tokens, each of which allows one more job.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int pipe; // -1 without a jobserver
} Jobserver;

Jobserver jobserver_open(void);
// Waits a moment at most.
bool jobserver_take(Jobserver server, char *token);
void jobserver_give_back(Jobserver server, char token);
// The nearest Make or Ninja among this process's ancestors, or 0.
pid_t build_driver(void);
