// Which files the programs that this process starts have run, read and written. A preloaded library tells, so
// of a statically linked program only its start is known.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "model/probe/access_event.h"

#include <stdint.h>

// The one library in LD_PRELOAD that a warm compiler can do without: it only logs what files a tool opens.
#define ACCESS_HOOKS_NAME "access-hooks.so"

// All paths are absolute.
typedef struct {
    StrList run; // programs, scripts that were started as such, and shared libraries
    StrList read;
    StrList missed, listed; // the files that they looked for in vain, and the folders whose names they read
    Map listed_at;          // by folder: its change time when they first did so
    Map written; // by real path: the change time of the latest version that they found, and had not made
    Map left;    // the versions that they made
} Accesses;

// Has all programs that are started from now on append to `log`, which this empties. The library goes into
// the same folder, and stays, since a server that they start goes on naming it.
bool accesses_start(const char *log, AccessScope scope);
// The same for the programs that get these NAME=VALUE `settings`, and no others.
bool accesses_prepare(const char *log, AccessScope scope, StrList *settings);
Accesses accesses_read(const char *log);
// Whether they have changed the file.
bool accesses_wrote(const Accesses *accesses, const char *path);
// Whether another program has made one of these `names` in a folder since they listed it.
bool accesses_listing_is_outdated(const Accesses *accesses, const char *folder, StrList names);
// Whether they alone have made all changes to it since `start`, by the clock that dates files.
bool accesses_explain(const Accesses *accesses, const char *path, int64_t start);
