// Make's tokens, each of which allows one more job.
#pragma once

#include "base/str.h"

typedef struct {
    int pipe; // -1 without a jobserver
    Buffer tokens;
} Jobserver;

Jobserver jobserver_open(void);
// Takes a token if there is one that Make has no use for.
void jobserver_take(Jobserver *server);
// Takes one if there is any.
void jobserver_take_now(Jobserver *server);
// Gives Make a token for a job that pauses. From then on `server` can only take, and it must take one.
bool jobserver_lend(Jobserver *server);
// After that, waits until there is a token. False once Make has gone.
bool jobserver_await(const Jobserver *server);
// Gives back all tokens but `count`.
void jobserver_keep(Jobserver *server, size_t count);
