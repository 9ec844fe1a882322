// Make's tokens, each of which allows one more job.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int pipe; // -1 without a jobserver
} Jobserver;

Jobserver jobserver_open(void);
// Must be on around jobserver_take, and off in a child and before another program takes over.
void jobserver_watch_children(bool on);
// Waits for a token, or until a child ends.
bool jobserver_take(Jobserver server, char *token);
void jobserver_give_back(Jobserver server, char token);
// The nearest Make or Ninja among this process's ancestors, or 0.
pid_t build_driver(void);
