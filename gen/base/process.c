#include "base/process.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_RESULT = 127, KILLED = 128 };

static char *const *terminated(StrList argv)
{
    return memcpy(arena_alloc((argv.count + 1) * sizeof *argv.items), argv.items,
                  argv.count * sizeof *argv.items);
}

bool process_keep_statuses(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) != 0)
        return fail_system("cannot read the action for SIGCHLD");
    if (action.sa_handler != SIG_IGN)
        return true;
    return signal(SIGCHLD, SIG_DFL) != SIG_ERR || fail_system("cannot stop ignoring SIGCHLD");
}

bool process_wait(pid_t pid, int *wait_status)
{
    while (waitpid(pid, wait_status, 0) < 0)
        if (errno != EINTR)
            return fail_system("cannot wait for process %d", (int)pid);
    return true;
}

int process_exit_status(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    return KILLED + WTERMSIG(wait_status);
}

// What is still buffered would come after the program's own output.
static bool prepare_to_start(void)
{
    return (fflush(NULL) == 0 || fail_system("cannot write the output")) && process_keep_statuses();
}

// Like the posix_spawn functions, these two return an errno value.
static int add_actions(posix_spawn_file_actions_t *actions, const char *folder, OutputMode mode, int output)
{
    int error = 0;
    if (mode != OUTPUT_INHERIT)
        error = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    if (!error && mode == OUTPUT_CAPTURE_BOTH)
        error = posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    if (!error && folder)
        error = posix_spawn_file_actions_addchdir_np(actions, folder);
    return error;
}

static int spawn(StrList argv, const char *folder, OutputMode mode, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = add_actions(&actions, folder, mode, output);
    if (!error)
        error = posix_spawnp(pid, argv.items[0], &actions, NULL, terminated(argv), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static volatile sig_atomic_t awaited;

void process_pass_signal(int number)
{
    if (awaited)
        kill(awaited, number);
}

static int spawn_and_wait(StrList argv, const char *folder, OutputMode mode, int output)
{
    if (!prepare_to_start())
        return NO_RESULT;
    pid_t pid = 0;
    errno = spawn(argv, folder, mode, output, &pid);
    if (errno) {
        fail_system("cannot run %s", argv.items[0]);
        return NO_RESULT;
    }
    int status = 0;
    awaited = pid;
    const bool has_ended = process_wait(pid, &status);
    awaited = 0;
    if (!has_ended)
        return NO_RESULT;
    if (WIFSIGNALED(status))
        fail("%s was stopped by a signal: %s", argv.items[0], strsignal(WTERMSIG(status)));
    else if (status)
        fail_quietly();
    return process_exit_status(status);
}

static ProcessResult run_to_end(StrList argv, const char *folder, OutputMode mode)
{
    if (mode == OUTPUT_INHERIT || mode == OUTPUT_TO_STDERR)
        return (ProcessResult){spawn_and_wait(argv, folder, mode, STDERR_FILENO), ""};
    // A file and not a pipe, which a server that the program starts would hold open for good.
    const int output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0) {
        fail_system("cannot make room for the output of %s", argv.items[0]);
        return (ProcessResult){NO_RESULT, ""};
    }
    ProcessResult result = {spawn_and_wait(argv, folder, mode, output), ""};
    Bytes text;
    if (lseek(output, 0, SEEK_SET) == 0 && file_read_descriptor(output, &text)) {
        result.output = text.data;
    } else {
        fail_system("cannot read the output of %s", argv.items[0]);
        result.status = NO_RESULT;
    }
    close(output);
    return result;
}

static int last_status;

ProcessResult process_run(StrList argv, const char *folder, OutputMode mode)
{
    const ProcessResult result = run_to_end(argv, folder, mode);
    last_status = result.status;
    return result;
}

int process_failure_status(void)
{
    return last_status ? last_status : 1;
}

bool process_replace(StrList argv)
{
    if (!prepare_to_start())
        return false;
    execvp(argv.items[0], terminated(argv));
    return fail_system("cannot run %s", argv.items[0]);
}

const char *process_ending(int status)
{
    if (status > KILLED && status < KILLED + SIGRTMIN)
        return str_concat("was ended by a signal: ", strsignal(status - KILLED));
    return str_format("exited with status %d", status);
}
