// Preloaded, this gives a /proc/stat in which all processors are idle if IDLE is 1, and busy if it is 0.
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int fake_stat(void)
{
    static int ticks;
    ticks += 100;
    const int file = memfd_create("stat", MFD_CLOEXEC);
    for (int processor = 0; processor < CPU_SETSIZE; processor++)
        dprintf(file, "cpu%d %d 0 0 %d\n", processor, ticks * !IDLE, ticks * IDLE);
    lseek(file, 0, SEEK_SET);
    return file;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return strcmp(path, "/proc/stat") == 0 ? fake_stat() : openat(AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
