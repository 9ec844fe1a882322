// `sudo cuninja install` builds as the owner of the build folder, who could not replace files of root's.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    bool has_changed;
    gid_t group;
} Credentials;

// Does nothing unless this process is root's and `folder`, or the nearest above it, another user's. The
// programs that it then starts cannot become root again.
bool owner_become(const char *folder, Credentials *own);
bool owner_leave(const Credentials *own);
