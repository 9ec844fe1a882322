// The user's servers on this machine. Each is a socket in one private folder, dated by its last use.
#pragma once

#include "base/str.h"

// Makes the folder. NULL if there is none that is the user's alone.
const char *servers_folder(void);
// A descriptor, or -1 unless a process of this user listens there.
int server_connect(const char *socket_path);
bool server_listens(const char *socket_path);
// Returns once it has ended. A server that is not there is no error.
bool server_stop(const char *socket_path);
// Stops servers, the longest unused first, until the rest fit into their share of memory. One that does not
// fit by itself goes at once.
bool servers_trim(const char *folder);
// A file that is there if the servers would not fit at twice their size. They then keep no huge pages.
const char *servers_crowded_mark(const char *folder) NEVER_NULL;
