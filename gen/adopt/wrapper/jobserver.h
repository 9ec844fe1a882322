// Make's tokens, each of which allows one more job.
#pragma once

#include "base/str.h"

typedef struct {
    int pipe; // -1 without a jobserver
    Buffer tokens;
} Jobserver;

// Until jobserver_close, signals that would end the process wait for it, or for jobserver_wait.
Jobserver jobserver_open(void);
// Gives back all tokens.
void jobserver_close(Jobserver *server);
// Waits until a child ends or, with `wants_token`, until it has taken one. On a signal that ends the process,
// the tokens go back first. `most_milliseconds` is under a second, or 0 for no limit.
void jobserver_wait(Jobserver *server, bool wants_token, long most_milliseconds);
// Gives back all tokens but `count`.
void jobserver_keep(Jobserver *server, size_t count);
// For a forked child.
void jobserver_release_signals(void);
