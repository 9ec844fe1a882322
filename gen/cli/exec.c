// `cuninja exec`. It ends as its command does, unless that has left out an edit or a pin.
#include "adopt/wrapper/redirect.h"
#include "adopt/wrapper/review.h"
#include "base/diag.h"
#include "base/process.h"
#include "cli/options.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// As a shell has them.
enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static _Noreturn void become(StrList command, const sigset_t *mask, pid_t parent)
{
    // The one signal that cannot be relayed.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        sigprocmask(SIG_SETMASK, mask, NULL) != 0)
        _exit(CANNOT_RUN);
    process_replace(command);
    const int status = errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
    error_print();
    _exit(status);
}

static bool relay_until_end(pid_t child, const sigset_t *signals, int *status)
{
    for (;;) {
        siginfo_t info;
        const int number = sigwaitinfo(signals, &info);
        // What the terminal sends reaches the command by itself.
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, number);
        const pid_t ended = waitpid(child, status, WNOHANG);
        if (ended)
            return ended == child || fail_system("cannot wait for the command");
    }
}

static bool run_command(StrList command, int *status)
{
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT(relayed); i++)
        sigaddset(&signals, relayed[i]);
    if (!process_keep_statuses() || sigprocmask(SIG_BLOCK, &signals, &before) != 0)
        return fail_system("cannot take over the signals");
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        return fail_system("cannot run %s", command.items[0]);
    if (child == 0)
        become(command, &before, parent);
    return relay_until_end(child, &signals, status) &&
           (*status || sigprocmask(SIG_SETMASK, &before, NULL) == 0 ||
            fail_system("cannot free the signals"));
}

// A shell's loop stops at an interrupt only if its command has died of it.
static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    // A core of this process would overwrite the command's.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

bool command_exec(const Options *options)
{
    int status = 0;
    Review review;
    if (!redirect_to_wrapper() || !review_before(options->operands, &review))
        return false;
    const bool has_run = run_command(options->operands, &status);
    if (!review_after(&review, has_run && !status) || !has_run)
        return false;
    if (WIFSIGNALED(status))
        die_of(WTERMSIG(status));
    if (status)
        exit(process_exit_status(status));
    return true;
}
