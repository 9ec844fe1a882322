#include "base/file.h"

#include "base/diag.h"
#include "base/hash.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// As on Lustre without `-o flock`, and on NFS without its lock daemon.
static bool locks_are_missing(void)
{
    return errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP;
}

static int close_failed(int descriptor)
{
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

// The user's one file of locks in `folder`, or -1. Anyone can write to the folder, so the owner is checked.
static int open_local_locks(const char *folder)
{
    const char *path = str_format("%s/cuninja-%u.locks", folder, (unsigned)geteuid());
    const int descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || status.st_uid != geteuid()))
        return close_failed(descriptor);
    return descriptor;
}

// One byte stands for `path`. As with flock, the lock belongs to the open file, so no crash leaves it behind.
static bool lock_byte(int descriptor, const char *path, bool waits)
{
    enum { HEXADECIMAL = 16, SPARE_BITS = 2 };
    const uint64_t place = strtoull(hash_name(path_real(path)), NULL, HEXADECIMAL) >> SPARE_BITS;
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)place, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(descriptor, waits ? F_OFD_SETLKW : F_OFD_SETLK, &byte)) == 0;
}

// Takes over `unlocked`, which is returned if this machine has no place for locks either.
static int lock_locally(int unlocked, const char *path, bool waits)
{
    // Not $TMPDIR, on which two builds need not agree.
    const StrList folders = LIST(P_tmpdir, "/dev/shm");
    EACH (folder, folders) {
        const int descriptor = open_local_locks(*folder);
        if (descriptor < 0)
            continue;
        if (lock_byte(descriptor, path, waits)) {
            close(unlocked);
            return descriptor;
        }
        close_failed(descriptor);
        if (errno == EWOULDBLOCK)
            return close_failed(unlocked);
    }
    return unlocked;
}

static int take_lock(const char *path, bool waits)
{
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 || TEMP_FAILURE_RETRY(flock(descriptor, waits ? LOCK_EX : LOCK_EX | LOCK_NB)) == 0)
        return descriptor;
    if (locks_are_missing())
        return lock_locally(descriptor, path, waits);
    return close_failed(descriptor);
}

int file_lock(const char *path)
{
    if (!folder_make(path_folder(path)))
        return -1;
    const int lock = take_lock(path, true);
    if (lock < 0)
        fail_system("cannot lock %s", path);
    return lock;
}

int file_try_lock(const char *path)
{
    return take_lock(path, false);
}

void file_unlock(int lock)
{
    // It is of one kind or the other, and freeing the wrong kind does nothing.
    struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
    flock(lock, LOCK_UN);
    fcntl(lock, F_OFD_SETLK, &all);
    close(lock);
}
