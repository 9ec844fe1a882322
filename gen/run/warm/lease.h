// What a build folder knows of one tool of one step. The tool's server lives no longer than this file.
#pragma once

#include "base/layout.h"
#include "base/list.h"

typedef struct {
    const char *folder; // of the server's socket
    const char *key;    // stands for the tool, its arguments and its environment
    // Of the server; the token is NULL if there is none.
    const char *token, *point_hash;
    size_t offset;
    size_t lags;    // runs in a row in which a later point would have paid
    size_t misses;  // runs since the tool first could not be held
    StrList hashes; // of the points in the last run's text
} Lease;

const char *lease_folder(const Layout *layout) NEVER_NULL;
const char *lease_path(const Layout *layout, const char *output, const char *tool) NEVER_NULL;
// Zeroed if the file is missing or damaged.
Lease lease_read(const char *path);
bool lease_write(const char *path, const Lease *lease);
// A copy of a build folder leads to other sockets.
const char *lease_socket(const Layout *layout, const char *path, const Lease *lease) NEVER_NULL;
