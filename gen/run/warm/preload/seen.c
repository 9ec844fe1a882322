// Every path that the tool opened or asked for before the holding point, also in vain. While each leads to
// the same, a new process would come to the point in the same state.
#include "run/warm/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { NANOSECONDS = 1000000000 };

typedef struct {
    int64_t error, device, inode, size, modified, changed;
} Signature;

typedef struct OpenedFile {
    const struct OpenedFile *next;
    Signature signature;
    char path[];
} OpenedFile;

static const OpenedFile *all;

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

static Signature signature_of(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, 0) != 0)
        return (Signature){.error = errno};
    Signature signature = {.device = (int64_t)status.st_dev, .inode = (int64_t)status.st_ino};
    // Of a folder only the identity counts: each name that was tried in it has its own entry.
    if (S_ISREG(status.st_mode)) {
        signature.size = status.st_size;
        signature.modified = nanoseconds(status.st_mtim);
        signature.changed = nanoseconds(status.st_ctim);
    }
    return signature;
}

bool is_same_file(const char *path, const char *other)
{
    const int cause = errno;
    const Signature first = signature_of(path);
    const Signature second = signature_of(other);
    errno = cause;
    return !first.error && !second.error && first.device == second.device && first.inode == second.inode;
}

void seen_add(const char *path)
{
    const bool is_kernels = strstr(path, "/proc/") == path || strstr(path, "/sys/") == path;
    if (hold.is_past_point || is_kernels || (*hold.keyed && is_same_file(path, hold.keyed)))
        return;
    // The preprocessor resolves a path, and then opens it. The earlier look is the stricter.
    if (all && strcmp(all->path, path) == 0)
        return;
    const int cause = errno;
    const size_t size = strlen(path) + 1;
    OpenedFile *seen = resized(NULL, sizeof *seen + size);
    seen->next = all;
    seen->signature = signature_of(path);
    memcpy(seen->path, path, size);
    all = seen;
    // A second change within the same tick of the clock would not show.
    if (seen->signature.changed > hold.start)
        refuse(path, "has only just changed");
    errno = cause;
}

void seen_check(void)
{
    for (const OpenedFile *seen = all; seen; seen = seen->next) {
        const Signature now = signature_of(seen->path);
        if (memcmp(&now, &seen->signature, sizeof now) != 0)
            give_up(EXIT_STALE, seen->path, "has changed");
    }
}
