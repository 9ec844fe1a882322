#include "adopt/import/trace.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_named(const char *program, const char *names)
{
    return str_matches(path_name(program), str_format("^(.*-)?(%s)(-[0-9.]+)?$", names));
}

static bool recognize(const char *program, CallKind *kind)
{
    static const struct {
        const char *names;
        CallKind kind;
    } tools[] = {{"nvcc", CALL_NVCC},
                 {"g\\+\\+|c\\+\\+|clang\\+\\+", CALL_CXX},
                 {"gcc|cc|clang", CALL_CC},
                 {"ar", CALL_AR},
                 {"ld|as|objcopy|strip|gfortran|bin2c|ptxas|fatbinary|nvlink", CALL_OTHER_TOOL}};
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (is_named(program, tools[i].names)) {
            *kind = tools[i].kind;
            return true;
        }
    }
    return false;
}

static bool read_call(pid_t pid, Call *call)
{
    call->argv = process_strings(pid, "cmdline");
    if (call->argv.count > 1 && is_named(call->argv.items[0], "ccache|sccache|nvcc") &&
        is_named(call->argv.items[1], "nvcc|g\\+\\+|c\\+\\+|gcc|cc|clang(\\+\\+)?"))
        call->argv = list_tail(call->argv, 1);
    call->folder = path_real(str_format("/proc/%d/cwd", (int)pid));
    if (!call->argv.count || !recognize(call->argv.items[0], &call->kind))
        return false;
    call->environment = process_strings(pid, "environ");
    return true;
}

// A process can be killed while it is stopped; waitpid then tells of its end.
static bool check_ptrace(long result)
{
    return result == 0 || errno == ESRCH || fail_system("cannot watch the build");
}

static bool resume(pid_t pid, int status, Call call, Calls *calls)
{
    enum { EVENT_SHIFT = 16 };
    const int event = status >> EVENT_SHIFT;
    // What a compiler runs in turn is its own affair.
    if (event == PTRACE_EVENT_EXEC && read_call(pid, &call)) {
        PUSH(calls, call);
        return check_ptrace(ptrace(PTRACE_DETACH, pid, NULL, NULL));
    }
    const bool stopped_by_tracing = event || WSTOPSIG(status) == SIGSTOP;
    long passed_on = 0;
    if (!stopped_by_tracing)
        passed_on = WSTOPSIG(status);
    return check_ptrace(ptrace(PTRACE_CONT, pid, NULL, passed_on));
}

static int become_build(void *spec)
{
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        fail_system("cannot watch the build, since this system forbids ptrace");
    else if (raise(SIGSTOP) == 0)
        process_become(spec);
    return 1;
}

static bool wait_for(pid_t wanted, pid_t *pid, int *status)
{
    do
        *pid = waitpid(wanted, status, __WALL);
    while (*pid < 0 && errno == EINTR);
    return *pid > 0 || fail_system("cannot wait for the build");
}

// Until `build` ends, with `status`.
static bool follow(pid_t build, Call blank, Calls *calls, int *status)
{
    const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    pid_t pid = 0;
    if (!wait_for(build, &pid, status))
        return false;
    if (WIFSTOPPED(*status) && !check_ptrace(ptrace(PTRACE_SETOPTIONS, build, NULL, options)))
        return false;
    while (pid != build || WIFSTOPPED(*status)) {
        if (WIFSTOPPED(*status) && !resume(pid, *status, blank, calls))
            return false;
        if (!wait_for(-1, &pid, status))
            return false;
    }
    return true;
}

bool trace_build(StrList command, Calls *calls)
{
    const Call blank = {.build_start = file_clock_tick()};
    // The build's output is a message, not the result.
    ProcessSpec spec = {command, .output = STDERR_FILENO};
    pid_t build = 0;
    int status = 0;
    if (!process_fork(become_build, &spec, &build) || !follow(build, blank, calls, &status))
        return false;
    return status == 0 || fail("%s failed with status %d, so nothing was imported", command.items[0],
                               process_exit_status(status));
}
