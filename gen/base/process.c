#include "base/process.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127, KILLED = 128 };

static char *const *terminated(StrList argv)
{
    return memcpy(arena_alloc((argv.count + 1) * sizeof *argv.items), argv.items,
                  argv.count * sizeof *argv.items);
}

int process_exit_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : KILLED + WTERMSIG(wait_status);
}

static int spawn_and_wait(StrList argv, const posix_spawn_file_actions_t *actions)
{
    pid_t pid = 0;
    errno = posix_spawnp(&pid, argv.items[0], actions, NULL, terminated(argv), environ);
    if (errno) {
        fail_system("cannot run %s", argv.items[0]);
        return NOT_STARTED;
    }
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        fail("%s was stopped by a signal: %s", argv.items[0], strsignal(WTERMSIG(status)));
    else if (status)
        fail_quietly();
    return process_exit_status(status);
}

ProcessResult process_run(StrList argv, const char *folder, OutputMode mode)
{
    // A file and not a pipe, which a server that the program starts would hold open for good.
    const bool capture = mode == OUTPUT_CAPTURE_STDOUT || mode == OUTPUT_CAPTURE_BOTH;
    const int output = capture ? memfd_create("output", MFD_CLOEXEC) : STDERR_FILENO;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (mode != OUTPUT_INHERIT)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (mode == OUTPUT_CAPTURE_BOTH)
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    fflush(NULL);
    ProcessResult result = {spawn_and_wait(argv, &actions), ""};
    posix_spawn_file_actions_destroy(&actions);
    if (capture) {
        Bytes text;
        if (lseek(output, 0, SEEK_SET) == 0 && file_read_descriptor(output, &text))
            result.output = text.data;
        close(output);
    }
    return result;
}

bool process_replace(StrList argv)
{
    fflush(NULL);
    execvp(argv.items[0], terminated(argv));
    return fail_system("cannot run %s", argv.items[0]);
}

bool program_is_runnable(const char *path)
{
    return file_info(path).is_regular && access(path, X_OK) == 0;
}

// The name stays as it is, since a compiler may act on it; so do the folders unless ".." needs them resolved.
static const char *runnable(const char *path)
{
    if (!program_is_runnable(path))
        return NULL;
    return path_join(strstr(path, "..") ? path_real(path_folder(path))
                                        : path_join(path_cwd(), path_folder(path)),
                     path_name(path));
}

const char *program_find(const char *name, const char *search)
{
    if (strchr(name, '/'))
        return runnable(name);
    const StrList folders = list_split(search ? search : "", ":");
    EACH (folder, folders) {
        const char *found = runnable(str_format("%s/%s", *folder, name));
        if (found)
            return found;
    }
    return NULL;
}

const char *program_self(void)
{
    return path_real("/proc/self/exe");
}

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? str_copy(value, strlen(value)) : NULL;
}

// Positions in /proc/PID/stat, counted from after the program's name.
typedef enum { FIELD_STATE = 0, FIELD_PARENT = 1, FIELD_START_TIME = 19 } StatField;

static const char *stat_field(pid_t pid, StatField field)
{
    const char *line = file_text(str_format("/proc/%d/stat", (int)pid));
    const char *name_end = line ? strrchr(line, ')') : NULL;
    const StrList fields = list_split(name_end ? name_end + 1 : "", " ");
    return field < fields.count ? fields.items[field] : NULL;
}

const char *process_identity(pid_t pid)
{
    const char *start = stat_field(pid, FIELD_START_TIME);
    return start && !str_equal(stat_field(pid, FIELD_STATE), "Z") ? str_format("%d-%s", (int)pid, start)
                                                                  : NULL;
}

pid_t process_parent(pid_t pid)
{
    const char *parent = stat_field(pid, FIELD_PARENT);
    return parent ? (pid_t)strtol(parent, NULL, 10) : 0;
}

const char *process_name(pid_t pid)
{
    const char *name = file_text(str_format("/proc/%d/comm", (int)pid));
    return name ? str_trim(name) : "";
}
