// The two ways to run a tool warm: anew, so that it leaves a server behind; and as a fork of that server.
// Its messages are kept back, so that a run which comes to nothing can be repeated cold.
#pragma once

#include "base/list.h"

typedef struct {
    int status;         // the tool's exit status, or -1 if it has none that can be trusted
    Bytes messages;     // its standard error
    const char *reason; // why it gave up or was not held; or NULL
    bool is_stale;      // the server is of no more use
} Outcome;

// `settings` are NAME=VALUE, for the library.
Outcome launch_new(StrList argv, StrList settings);
// Runs the tool without the library, and fails as process_run does. `launcher` may be NULL.
bool launch_cold(const char *launcher, StrList argv, StrList settings);
// `files` is the folder that the fork finds at FILES_PATH, if its server has one there.
Outcome launch_fork(const char *socket_path, const char *token, const char *files);

// Why the library cannot be loaded into the tool. NULL if nothing is known against it.
const char *launch_obstacle(StrList argv, const char *launcher);
// Stands for the tool, its arguments and all that it inherits from this process.
const char *launch_key(StrList argv) NEVER_NULL;
