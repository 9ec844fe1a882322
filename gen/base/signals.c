#include "base/signals.h"

#include "base/diag.h"
#include "base/process.h"

#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool signals_hold(HeldSignals *held, Heed heed)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < COUNT(ending); i++)
        if (!is_ignored(ending[i]) || (heed == HEED_EVEN_IF_IGNORED && ending[i] != SIGHUP))
            sigaddset(&set, ending[i]);
    held->descriptor = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return (held->descriptor >= 0 && sigprocmask(SIG_BLOCK, &set, &held->old_mask) == 0) ||
           fail_system("cannot take over the signals");
}

Interruption signals_read(const HeldSignals *held)
{
    struct signalfd_siginfo info;
    while (read(held->descriptor, &info, sizeof info) == (ssize_t)sizeof info)
        if (info.ssi_signo != SIGCHLD)
            return (Interruption){(int)info.ssi_signo, info.ssi_code == SI_KERNEL};
    return (Interruption){0};
}

void signals_release(const HeldSignals *held)
{
    close(held->descriptor);
    sigprocmask(SIG_SETMASK, &held->old_mask, NULL);
}

void signals_die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    // A core of this process would overwrite its child's.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    // The first process of a container outlives its own signals.
    _exit(KILLED_STATUS + number);
}
