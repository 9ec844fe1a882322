#include "base/process.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_RESULT = NOT_FOUND_STATUS };

static char *const *terminated(StrList argv)
{
    return memcpy(arena_alloc((argv.count + 1) * sizeof *argv.items), argv.items,
                  argv.count * sizeof *argv.items);
}

static char *const *environment_with(StrList settings)
{
    if (!settings.count)
        return environ;
    StrList all = list_copy(settings);
    for (char **entry = environ; *entry; entry++) {
        const char *start = str_copy(*entry, strcspn(*entry, "=") + 1);
        bool is_replaced = false;
        EACH (setting, settings)
            is_replaced = is_replaced || str_starts(*setting, start);
        if (!is_replaced)
            ADD(&all, *entry);
    }
    return terminated(all);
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
    return KILLED_STATUS + WTERMSIG(wait_status);
}

// What is still buffered would come after the child's own output, or twice. While SIGCHLD is ignored, the
// kernel throws children's statuses away.
static bool prepare_to_start(void)
{
    return (fflush(NULL) == 0 || fail_system("cannot write the output")) &&
           (signal(SIGCHLD, SIG_DFL) != SIG_ERR || fail_system("cannot stop ignoring SIGCHLD"));
}

// Like the posix_spawn functions, these two return an errno value.
static int add_actions(posix_spawn_file_actions_t *actions, const ProcessSpec *spec)
{
    int error = 0;
    if (spec->output)
        error = posix_spawn_file_actions_adddup2(actions, spec->output, STDOUT_FILENO);
    if (!error && spec->errors)
        error = posix_spawn_file_actions_adddup2(actions, spec->errors, STDERR_FILENO);
    if (!error && spec->folder)
        error = posix_spawn_file_actions_addchdir_np(actions, spec->folder);
    return error;
}

static int spawn(const ProcessSpec *spec, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = add_actions(&actions, spec);
    if (!error)
        error = posix_spawnp(pid, spec->argv.items[0], &actions, NULL, terminated(spec->argv),
                             environment_with(spec->settings));
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool process_spawn(const ProcessSpec *spec, pid_t *pid)
{
    if (!prepare_to_start())
        return false;
    errno = spawn(spec, pid);
    return !errno || fail_system("cannot run %s", spec->argv.items[0]);
}

bool process_fork(ProcessBody *body, void *context, pid_t *pid)
{
    if (!prepare_to_start())
        return false;
    *pid = fork();
    if (*pid)
        return *pid > 0 || fail_system("cannot start a process");
    fail_quietly();
    const int status = body(context);
    if (status)
        error_print();
    fflush(NULL);
    _exit(status);
}

int process_finish(pid_t pid, const char *name)
{
    int status = 0;
    if (!process_wait(pid, &status))
        return NO_RESULT;
    if (WIFSIGNALED(status))
        fail("%s was stopped by a signal: %s", name, strsignal(WTERMSIG(status)));
    else if (status)
        fail_quietly();
    return process_exit_status(status);
}

static bool captures(OutputMode mode)
{
    return mode == OUTPUT_CAPTURE_STDOUT || mode == OUTPUT_CAPTURE_BOTH;
}

bool process_redirect(ProcessSpec *spec, OutputMode mode)
{
    if (mode == OUTPUT_TO_STDERR)
        spec->output = STDERR_FILENO;
    if (!captures(mode))
        return true;
    // A file and not a pipe, which a server that the program starts would hold open for good.
    const int file = memfd_create("output", MFD_CLOEXEC);
    // Its number may be that of a standard stream which is closed.
    spec->output = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (mode == OUTPUT_CAPTURE_BOTH)
        spec->errors = spec->output;
    const bool ok =
        spec->output >= 0 || fail_system("cannot make room for the output of %s", spec->argv.items[0]);
    close(file);
    return ok;
}

ProcessResult process_output(const ProcessSpec *spec, OutputMode mode, int status)
{
    ProcessResult result = {status, ""};
    if (!captures(mode))
        return result;
    Bytes text;
    if (lseek(spec->output, 0, SEEK_SET) == 0 && file_read_descriptor(spec->output, &text)) {
        result.output = text.data;
    } else {
        fail_system("cannot read the output of %s", spec->argv.items[0]);
        result.status = NO_RESULT;
    }
    close(spec->output);
    return result;
}

const ProcessResult *process_run_all(ProcessSpecs specs, OutputMode mode)
{
    typedef struct {
        bool is_redirected, has_started;
        pid_t pid;
    } Child;
    Child *children = arena_alloc(specs.count * sizeof *children);
    ProcessResult *results = arena_alloc(specs.count * sizeof *results);
    for (size_t i = 0; i < specs.count; i++) {
        children[i].is_redirected = process_redirect(&specs.items[i], mode);
        children[i].has_started =
            children[i].is_redirected && process_spawn(&specs.items[i], &children[i].pid);
    }
    for (size_t i = 0; i < specs.count; i++) {
        const ProcessSpec *spec = &specs.items[i];
        const int status =
            children[i].has_started ? process_finish(children[i].pid, spec->argv.items[0]) : NO_RESULT;
        results[i] =
            children[i].is_redirected ? process_output(spec, mode, status) : (ProcessResult){status, ""};
    }
    return results;
}

static int last_status;

ProcessResult process_run_spec(ProcessSpec spec, OutputMode mode)
{
    const ProcessResult result = *process_run_all((ProcessSpecs){.items = &spec, .count = 1}, mode);
    last_status = result.status;
    return result;
}

ProcessResult process_run(StrList argv, const char *folder, OutputMode mode)
{
    return process_run_spec((ProcessSpec){argv, .folder = folder}, mode);
}

int process_failure_status(void)
{
    return last_status ? last_status : 1;
}

int process_become(void *spec)
{
    const ProcessSpec *own = spec;
    if (!prepare_to_start() || (own->folder && !folder_enter(own->folder)))
        return CANNOT_RUN_STATUS;
    if ((!own->output || dup2(own->output, STDOUT_FILENO) >= 0) &&
        (!own->errors || dup2(own->errors, STDERR_FILENO) >= 0))
        execvpe(own->argv.items[0], terminated(own->argv), environment_with(own->settings));
    const int status = errno == ENOENT ? NOT_FOUND_STATUS : CANNOT_RUN_STATUS;
    fail_system("cannot run %s", own->argv.items[0]);
    return status;
}

bool process_replace(StrList argv)
{
    return !process_become(&(ProcessSpec){.argv = argv});
}

const char *process_ending(int status)
{
    if (status > KILLED_STATUS && status < KILLED_STATUS + SIGRTMIN)
        return str_concat("was ended by a signal: ", strsignal(status - KILLED_STATUS));
    return str_format("exited with status %d", status);
}

size_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
