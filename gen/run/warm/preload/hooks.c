// The functions of the C library that the tool gets from here.
#include "run/warm/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

// Under a name of our own, since the system's headers declare or redirect theirs in many ways.
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))

FILE *hook_fopen(const char *path, const char *mode) REPLACES("fopen");
FILE *hook_fopen64(const char *path, const char *mode) REPLACES("fopen64");
int hook_open(const char *path, int flags, ...) REPLACES("open");
ssize_t hook_read(int descriptor, void *buffer, size_t size) REPLACES("read");
int hook_stat(const char *path, struct stat *status) REPLACES("stat");
int hook_fstat(int descriptor, struct stat *status) REPLACES("fstat");
char *hook_realpath(const char *path, char *resolved) REPLACES("realpath");
// What programs call that were built with _FORTIFY_SOURCE, as Ubuntu's compilers are.
int hook_checked_open(const char *path, int flags) REPLACES("__open_2");
ssize_t hook_checked_read(int descriptor, void *buffer, size_t size, size_t room) REPLACES("__read_chk");
char *hook_checked_realpath(const char *path, char *resolved, size_t room) REPLACES("__realpath_chk");
// What programs call that were built for glibc before 2.33.
int hook_xstat(int version, const char *path, struct stat *status) REPLACES("__xstat");
int hook_fxstat(int version, int descriptor, struct stat *status) REPLACES("__fxstat");
void *hook_mmap(void *wanted, size_t size, int access, int flags, int descriptor, off_t offset)
    REPLACES("mmap");
int hook_isatty(int descriptor) REPLACES("isatty");
struct tm *hook_localtime(const time_t *time) REPLACES("localtime");
char *hook_asctime(const struct tm *time) REPLACES("asctime");

// ISO C has no cast from dlsym's result to a function.
static void find_original(const char *name, void *function_pointer)
{
    void *address = dlsym(RTLD_NEXT, name);
    if (!address)
        give_up(EXIT_DOUBT, name, "is missing");
    memcpy(function_pointer, (const void *)&address, sizeof address);
}

FILE *hook_fopen(const char *path, const char *mode)
{
    const bool only_reads = mode[0] == 'r' && !strchr(mode, '+');
    if (hold.role == ROLE_READER && only_reads && is_same_file(path, hold.text))
        return reader_open();
    if (hold.role == ROLE_READER && hold.is_shared && is_same_file(path, hold.keyed))
        reader_hold_now();
    if (hold.role == ROLE_WRITER && mode[0] == 'w' && strcmp(path, hold.text) == 0)
        return writer_open();
    if (hold.role != ROLE_NONE && only_reads)
        seen_add(path);
    else if (hold.role != ROLE_NONE)
        refuse(path, "is written before the holding point");
    FILE *(*original)(const char *, const char *);
    find_original("fopen", (void *)&original);
    return original(path, mode);
}

FILE *hook_fopen64(const char *path, const char *mode)
{
    return hook_fopen(path, mode);
}

int hook_open(const char *path, int flags, ...)
{
    mode_t mode = 0;
    if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;
        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }
    if (hold.role == ROLE_WRITER && hold.is_shared && !hold.is_past_point && strcmp(path, hold.alias) == 0)
        path = hold.edited;
    // First, so that a change in between shows.
    if (hold.role == ROLE_WRITER && strcmp(path, hold.edited) != 0)
        seen_add(path);
    const int descriptor = openat(AT_FDCWD, path, flags, mode);
    if (hold.role == ROLE_WRITER)
        writer_opened(path, descriptor);
    return descriptor;
}

ssize_t hook_read(int descriptor, void *buffer, size_t size)
{
    ssize_t result = 0;
    if (hold.role == ROLE_WRITER && writer_read(descriptor, buffer, size, &result))
        return result;
    return syscall(SYS_read, descriptor, buffer, size);
}

int hook_checked_open(const char *path, int flags)
{
    return hook_open(path, flags, 0);
}

ssize_t hook_checked_read(int descriptor, void *buffer, size_t size, size_t room)
{
    if (size > room)
        abort();
    return hook_read(descriptor, buffer, size);
}

// The preprocessor opens a system header by the target of the links on its way, and those may be repointed.
char *hook_realpath(const char *path, char *resolved)
{
    if (hold.role == ROLE_WRITER && hold.is_shared)
        seen_add(path);
    char *found = canonicalize_file_name(path);
    if (!found || !resolved)
        return found;
    const size_t size = strlen(found) + 1;
    if (size <= PATH_MAX)
        memcpy(resolved, found, size);
    free(found);
    if (size > PATH_MAX)
        errno = ENAMETOOLONG;
    return size <= PATH_MAX ? resolved : NULL;
}

char *hook_checked_realpath(const char *path, char *resolved, size_t room)
{
    if (room < PATH_MAX)
        abort();
    return hook_realpath(path, resolved);
}

// By this the preprocessor drops header folders that are missing, or named twice.
int hook_stat(const char *path, struct stat *status)
{
    if (hold.role == ROLE_WRITER && strcmp(path, hold.edited) != 0)
        seen_add(path);
    return fstatat(AT_FDCWD, path, status, 0);
}

int hook_fstat(int descriptor, struct stat *status)
{
    const int result = fstatat(descriptor, "", status, AT_EMPTY_PATH);
    if (hold.role == ROLE_WRITER && result == 0)
        writer_adjust_status(descriptor, status);
    return result;
}

int hook_xstat(int version, const char *path, struct stat *status)
{
    (void)version;
    return hook_stat(path, status);
}

int hook_fxstat(int version, int descriptor, struct stat *status)
{
    (void)version;
    return hook_fstat(descriptor, status);
}

// GCC only keeps the image of a precompiled header if it gets the address that it has asked for.
void *hook_mmap(void *wanted, size_t size, int access, int flags, int descriptor, off_t offset)
{
    void *address = mmap64(wanted, size, access, flags, descriptor, offset);
    if (address != MAP_FAILED && (flags & MAP_ANONYMOUS) && hold.wants_huge_pages)
        huge_pages_advise(address, size);
    if (address == wanted && (access & PROT_WRITE) && flags == MAP_PRIVATE)
        image_mapped(address, size, descriptor, offset);
    return address;
}

// Messages go to a file first, and must have the colours that they would have on the step's terminal.
int hook_isatty(int descriptor)
{
    struct termios settings;
    if (hold.role == ROLE_NONE || descriptor < 0 || descriptor > STDERR_FILENO)
        return tcgetattr(descriptor, &settings) == 0;
    if (strchr(hold.terminal, '0' + descriptor))
        return 1;
    errno = ENOTTY;
    return 0;
}

// The preprocessor asks once, at the first __DATE__ or __TIME__.
struct tm *hook_localtime(const time_t *time)
{
    if (hold.role == ROLE_WRITER && hold.is_shared)
        give_up(EXIT_DOUBT, "the date or time", "is used");
    if (hold.role == ROLE_WRITER)
        refuse("the date or time", "is used before the holding point");
    struct tm *(*original)(const time_t *);
    find_original("localtime", (void *)&original);
    return original(time);
}

// The preprocessor has the date that the edited file had when it was first opened.
char *hook_asctime(const struct tm *time)
{
    if (hold.role == ROLE_WRITER)
        give_up(EXIT_DOUBT, "__TIMESTAMP__", "is used");
    char *(*original)(const struct tm *);
    find_original("asctime", (void *)&original);
    return original(time);
}
