// Preloaded into a user's command and all that it starts, to log which files they run, read and write, and
// which they look for. A hook may be called after vfork or in a signal handler, so logging takes no memory
// from the heap.
#include "model/probe/access_event.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, MOST_LOGS = 4 };

// A copy, since a program may clear its environment. Each line ends with a NUL, and the list with another.
static char logs[MOST_LOGS * PATH_MAX];
static bool logs_reads;

static bool is_write(uint64_t kind)
{
    return kind == ACCESS_WILL_WRITE || kind == ACCESS_HAS_WRITTEN;
}

static void append(AccessEvent event, char *path)
{
    const struct iovec parts[] = {{&event, sizeof event}, {path, strlen(path) + 1}};
    for (const char *log = logs; *log; log += strlen(log) + 1) {
        if (*log == LOG_WRITES && !is_write(event.kind))
            continue;
        const int descriptor = (int)syscall(SYS_openat, AT_FDCWD, log + 1, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        syscall(SYS_writev, descriptor, parts, 2);
        syscall(SYS_close, descriptor);
    }
}

// Whether it is of the type that the event is for. An empty `path` stands for the descriptor itself.
static bool read_version(int descriptor, const char *path, AccessEvent *event)
{
    struct stat status;
    if (syscall(SYS_newfstatat, descriptor, path, &status, AT_EMPTY_PATH) != 0 ||
        (status.st_mode & S_IFMT) != (event->kind == ACCESS_LISTED ? S_IFDIR : S_IFREG))
        return false;
    event->inode = status.st_ino;
    event->changed = (int64_t)status.st_ctim.tv_sec * NANOSECONDS + status.st_ctim.tv_nsec;
    return true;
}

static bool make_absolute(int folder, const char *path, char absolute[PATH_MAX])
{
    char link[sizeof "/proc/self/fd/2147483647"] = "/proc/self/cwd";
    if (folder != AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    ssize_t size = 0;
    if (*path != '/')
        size = readlink(link, absolute, PATH_MAX);
    if (size < 0 || (size_t)size + strlen(path) + 2 > PATH_MAX)
        return false;
    if (size)
        absolute[size++] = '/';
    memcpy(absolute + size, path, strlen(path) + 1);
    return true;
}

static void log_path(AccessKind kind, int folder, const char *path)
{
    if (!logs_reads && !is_write(kind))
        return;
    const int error = errno;
    char absolute[PATH_MAX];
    AccessEvent event = {.kind = kind};
    if (*logs && path && *path &&
        (kind == ACCESS_MISSED || read_version(folder, path, &event) || kind == ACCESS_WILL_WRITE) &&
        make_absolute(folder, path, absolute))
        append(event, absolute);
    errno = error;
}

static void log_if_missed(bool has_failed, int folder, const char *path)
{
    if (has_failed && errno == ENOENT)
        log_path(ACCESS_MISSED, folder, path);
}

static void log_written(int folder, const char *path)
{
    const int error = errno;
    AccessEvent event = {.kind = ACCESS_HAS_WRITTEN};
    if (*logs && path && read_version(folder, path, &event))
        append(event, (char[]){""});
    errno = error;
}

static bool is_for_writing(int descriptor)
{
    const int error = errno;
    const int flags = fcntl(descriptor, F_GETFL);
    errno = error;
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

static void log_if_writable(int descriptor)
{
    if (is_for_writing(descriptor))
        log_written(descriptor, "");
}

static int log_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size, (void)context;
    log_path(ACCESS_RUN, AT_FDCWD, library->dlpi_name);
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    const char *list = getenv(ACCESS_LOGS_VARIABLE);
    if (*logs || !list || strlen(list) + 2 > sizeof logs)
        return;
    for (size_t i = 0; list[i]; i++)
        if (list[i] != '\n')
            logs[i] = list[i];
    for (const char *log = logs; *log; log += strlen(log) + 1)
        logs_reads = logs_reads || *log == LOG_ALL;
    // As it was called, which may be a script or a link; and the program that then runs.
    log_path(ACCESS_RUN, AT_FDCWD, (const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        log_path(ACCESS_RUN, AT_FDCWD, program);
    dl_iterate_phdr(log_library, NULL);
}

static void log_open_files(void)
{
    enum { LOW_DESCRIPTORS = 32 };
    for (int descriptor = 0; descriptor < LOW_DESCRIPTORS; descriptor++)
        log_if_writable(descriptor);
}

__attribute__((destructor)) static void finish(void)
{
    dl_iterate_phdr(log_library, NULL);
    // What exit does next. It closes no descriptor, and unlike fflush waits for no thread that is reading.
    fcloseall();
    log_open_files();
}

static void log_opening(int folder, const char *path, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY)
        log_path(ACCESS_WILL_WRITE, folder, path);
    else if (!(flags & (O_PATH | O_DIRECTORY)))
        log_path(ACCESS_READ, folder, path);
}

// Emptying a file makes a version too, which the next to open it may find.
static void log_opened(int descriptor, int folder, const char *path, int flags)
{
    log_if_missed(descriptor < 0, folder, path);
    if (descriptor >= 0 && (flags & O_ACCMODE) != O_RDONLY)
        log_written(descriptor, "");
}

static int flags_of(const char *mode)
{
    return mode[0] == 'r' && !strchr(mode, '+') ? O_RDONLY : O_RDWR;
}

// The constructor of another library may call a hook before ours has run. ISO C has no cast from dlsym's
// result to a function.
static void find_original(const char *name, void *function_pointer)
{
    start();
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function_pointer, (const void *)&address, sizeof address);
}

// Under a name of our own, since the system's headers declare or redirect theirs in many ways.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HOOK(Result, name, parameters, arguments, before, after)                                             \
    Result hook_##name parameters __asm__(#name) __attribute__((visibility("default")));                     \
    Result hook_##name parameters                                                                            \
    {                                                                                                        \
        static Result(*original) parameters;                                                                 \
        if (!original)                                                                                       \
            find_original(#name, (void *)&original);                                                         \
        before;                                                                                              \
        Result result = original arguments;                                                                  \
        after;                                                                                               \
        return result;                                                                                       \
    }

#define READ_MODE                                                                                            \
    va_list rest;                                                                                            \
    va_start(rest, flags);                                                                                   \
    const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;    \
    va_end(rest)

// With the forms that programs call which were built for large files, or with _FORTIFY_SOURCE.
#define OPEN_HOOKS(bits)                                                                                     \
    HOOK(int, open##bits, (const char *path, int flags, ...), (path, flags, mode), READ_MODE;                \
         log_opening(AT_FDCWD, path, flags), log_opened(result, AT_FDCWD, path, flags))                      \
    HOOK(int, openat##bits, (int folder, const char *path, int flags, ...), (folder, path, flags, mode),     \
         READ_MODE;                                                                                          \
         log_opening(folder, path, flags), log_opened(result, folder, path, flags))                          \
    HOOK(int, __open##bits##_2, (const char *path, int flags), (path, flags),                                \
         log_opening(AT_FDCWD, path, flags), log_opened(result, AT_FDCWD, path, flags))                      \
    HOOK(int, __openat##bits##_2, (int folder, const char *path, int flags), (folder, path, flags),          \
         log_opening(folder, path, flags), log_opened(result, folder, path, flags))                          \
    HOOK(int, creat##bits, (const char *path, mode_t mode), (path, mode),                                    \
         log_opening(AT_FDCWD, path, O_WRONLY), log_opened(result, AT_FDCWD, path, O_WRONLY))                \
    HOOK(FILE *, fopen##bits, (const char *path, const char *mode), (path, mode),                            \
         log_opening(AT_FDCWD, path, flags_of(mode)), log_if_missed(!result, AT_FDCWD, path))                \
    HOOK(FILE *, freopen##bits, (const char *path, const char *mode, FILE *file), (path, mode, file),        \
         log_opening(AT_FDCWD, path, flags_of(mode)), log_if_missed(!result, AT_FDCWD, path))

// For a call that asks after a file.
#define LOOK_HOOK(name, parameters, arguments, folder)                                                       \
    HOOK(int, name, parameters, arguments, , log_if_missed(result != 0, folder, path))

// Programs that were linked before glibc 2.33 call these. Later releases hide theirs from dlsym.
#define OLD_STAT_HOOK(name, parameters, arguments, folder, flags)                                            \
    int hook_##name parameters __asm__(#name) __attribute__((visibility("default")));                        \
    int hook_##name parameters                                                                               \
    {                                                                                                        \
        static int(*original) parameters;                                                                    \
        if (!original)                                                                                       \
            find_original(#name, (void *)&original);                                                         \
        const int result =                                                                                   \
            original ? original arguments : (int)syscall(SYS_newfstatat, folder, path, status, flags);       \
        log_if_missed(result != 0, folder, path);                                                            \
        return result;                                                                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define STAT_HOOKS(bits)                                                                                     \
    LOOK_HOOK(stat##bits, (const char *path, void *status), (path, status), AT_FDCWD)                        \
    LOOK_HOOK(lstat##bits, (const char *path, void *status), (path, status), AT_FDCWD)                       \
    LOOK_HOOK(fstatat##bits, (int folder, const char *path, void *status, int flags),                        \
              (folder, path, status, flags), folder)                                                         \
    OLD_STAT_HOOK(__xstat##bits, (int version, const char *path, void *status), (version, path, status),     \
                  AT_FDCWD, 0)                                                                               \
    OLD_STAT_HOOK(__lxstat##bits, (int version, const char *path, void *status), (version, path, status),    \
                  AT_FDCWD, AT_SYMLINK_NOFOLLOW)

// For a call that changes a file by its name.
#define CHANGE_HOOK(name, parameters, arguments, folder)                                                     \
    HOOK(int, name, parameters, arguments, log_path(ACCESS_WILL_WRITE, folder, path),                        \
         log_written(folder, path))

// What is buffered reaches the file only in fclose, so a second descriptor outlasts that.
static int hold_if_written(FILE *file)
{
    const int error = errno;
    const int descriptor = fileno(file);
    const int held = is_for_writing(descriptor) ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    errno = error;
    return held;
}

static void log_held(int held)
{
    if (held < 0)
        return;
    log_written(held, "");
    syscall(SYS_close, held);
}

OPEN_HOOKS()
OPEN_HOOKS(64)
STAT_HOOKS()
STAT_HOOKS(64)
LOOK_HOOK(statx, (int folder, const char *path, int flags, unsigned mask, void *status),
          (folder, path, flags, mask, status), folder)
LOOK_HOOK(access, (const char *path, int mode), (path, mode), AT_FDCWD)
LOOK_HOOK(eaccess, (const char *path, int mode), (path, mode), AT_FDCWD)
LOOK_HOOK(euidaccess, (const char *path, int mode), (path, mode), AT_FDCWD)
LOOK_HOOK(faccessat, (int folder, const char *path, int mode, int flags), (folder, path, mode, flags), folder)
HOOK(DIR *, opendir, (const char *path), (path), log_path(ACCESS_LISTED, AT_FDCWD, path),
     log_if_missed(!result, AT_FDCWD, path))
HOOK(DIR *, fdopendir, (int folder), (folder), log_path(ACCESS_LISTED, folder, "."), )
CHANGE_HOOK(rename, (const char *from, const char *path), (from, path), AT_FDCWD)
CHANGE_HOOK(renameat, (int at, const char *from, int folder, const char *path), (at, from, folder, path),
            folder)
CHANGE_HOOK(renameat2, (int at, const char *from, int folder, const char *path, unsigned flags),
            (at, from, folder, path, flags), folder)
CHANGE_HOOK(chmod, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
CHANGE_HOOK(fchmodat, (int folder, const char *path, mode_t mode, int flags), (folder, path, mode, flags),
            folder)
CHANGE_HOOK(utimensat, (int folder, const char *path, const struct timespec *times, int flags),
            (folder, path, times, flags), folder)
HOOK(int, close, (int descriptor), (descriptor), log_if_writable(descriptor), )
HOOK(int, dup2, (int from, int descriptor), (from, descriptor), log_if_writable(descriptor), )
HOOK(int, fclose, (FILE * file), (file), const int held = hold_if_written(file), log_held(held))
HOOK(int, dlclose, (void *library), (library), dl_iterate_phdr(log_library, NULL), )
// A program that is linked statically will not log itself.
HOOK(int, execve, (const char *path, char *const argv[], char *const environment[]),
     (path, argv, environment), log_path(ACCESS_RUN, AT_FDCWD, path), )

// Shells end this way, without destructors.
_Noreturn void hook_exit(int status) __asm__("_exit") __attribute__((visibility("default")));
_Noreturn void hook_exit(int status)
{
    log_open_files();
    _Exit(status);
}
