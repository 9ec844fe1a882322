#include "import/trace.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool is_named(const char *program, const char *names)
{
    return str_matches(path_name(program), str_format("^(.*-)?(%s)(-[0-9.]+)?$", names));
}

static bool read_call(pid_t pid, Call *call)
{
    static const char *const names[] = {[CALL_NVCC] = "nvcc",
                                        [CALL_CXX] = "g\\+\\+|c\\+\\+|clang\\+\\+",
                                        [CALL_CC] = "gcc|cc|clang",
                                        [CALL_AR] = "ar",
                                        [CALL_OTHER_TOOL] =
                                            "ld|as|objcopy|strip|gfortran|bin2c|ptxas|fatbinary|nvlink"};
    Bytes line;
    if (!file_read(str_format("/proc/%d/cmdline", (int)pid), &line))
        return false;
    for (size_t at = 0; at < line.size; at += strlen(line.data + at) + 1)
        ADD(&call->argv, line.data + at);
    if (call->argv.count > 1 && is_named(call->argv.items[0], "ccache|sccache|nvcc") &&
        is_named(call->argv.items[1], "nvcc|g\\+\\+|c\\+\\+|gcc|cc|clang(\\+\\+)?"))
        call->argv = list_tail(call->argv, 1);
    call->folder = path_real(str_format("/proc/%d/cwd", (int)pid));
    for (call->kind = CALL_NVCC; call->argv.count && call->kind <= CALL_OTHER_TOOL; call->kind++)
        if (is_named(call->argv.items[0], names[call->kind]))
            return true;
    return false;
}

static void resume(pid_t pid, int status, Call call, Calls *calls)
{
    enum { EVENT_SHIFT = 16 };
    const int event = status >> EVENT_SHIFT;
    // What a compiler runs in turn is its own affair.
    if (event == PTRACE_EVENT_EXEC && read_call(pid, &call)) {
        PUSH(calls, call);
        ptrace(PTRACE_DETACH, pid, NULL, NULL);
        return;
    }
    const long signal = event || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
    ptrace(PTRACE_CONT, pid, NULL, signal);
}

bool trace_build(StrList command, Calls *calls)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const Call blank = {.build_start = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec};
    const pid_t build = fork();
    if (build == 0) {
        // The build's output is a message, not the result.
        dup2(STDERR_FILENO, STDOUT_FILENO);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            fail_system("cannot watch the build, since this system forbids ptrace");
        else if (raise(SIGSTOP) == 0)
            process_replace(command);
        error_print();
        _exit(1);
    }
    int status = 0;
    if (build < 0 || waitpid(build, &status, 0) != build)
        return fail_system("cannot start %s", command.items[0]);
    ptrace(PTRACE_SETOPTIONS, build, NULL,
           (long)(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC));
    for (pid_t pid = build; pid > 0 && (pid != build || WIFSTOPPED(status));
         pid = waitpid(-1, &status, __WALL))
        if (WIFSTOPPED(status))
            resume(pid, status, blank, calls);
    return status == 0 || fail("%s failed with status %d, so nothing was imported", command.items[0],
                               process_exit_status(status));
}
