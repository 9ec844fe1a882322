#include "base/process.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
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
