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
// Gives back all tokens but `count`.
void jobserver_keep(Jobserver *server, size_t count);
