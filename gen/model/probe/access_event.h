// The log that preload/access_hooks.c writes and accesses.c reads: events, each followed by an absolute path
// and a NUL.
#pragma once

#include <stdint.h>

// A line for each log: its scope, then its path. There are two when `cuninja watch` follows a build that runs
// a command.
#define ACCESS_LOGS_VARIABLE "CUNINJA_ACCESS_LOGS"

typedef enum { LOG_ALL = 'a', LOG_WRITES = 'w' } AccessScope;

typedef enum {
    ACCESS_RUN, // a program, a script or a shared library
    ACCESS_READ,
    ACCESS_MISSED,     // looked for, and not there
    ACCESS_LISTED,     // a folder
    ACCESS_WILL_WRITE, // with the version that the process has found
    ACCESS_HAS_WRITTEN // with the version that it has left, and no path
} AccessKind;

// A version of a file is its inode and its change time. Both are 0 if the file is missing.
typedef struct {
    uint64_t kind, inode;
    int64_t changed;
} AccessEvent;
