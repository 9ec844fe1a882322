#include "run/watch/job.h"

#include "base/diag.h"
#include "base/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int64_t milliseconds_now(void)
{
    enum { THOUSAND = 1000 };
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * THOUSAND + now.tv_nsec / THOUSAND / THOUSAND;
}

int signals_take_over(void)
{
    static const int taken[] = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(taken); i++)
        sigaddset(&set, taken[i]);
    struct sigaction hangup;
    // nohup means it.
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    int signals = -1;
    if (process_keep_statuses() && sigprocmask(SIG_BLOCK, &set, NULL) == 0)
        signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        fail_system("cannot take over the signals");
    return signals;
}

bool signals_ask_for_end(int signals)
{
    bool asks = false;
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == (ssize_t)sizeof info)
        if (info.ssi_signo != SIGCHLD)
            asks = true;
    return asks;
}

// Outside the terminal's foreground group, a read from it would stop the job.
static bool detach(void)
{
    sigset_t none;
    sigemptyset(&none);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && setpgid(0, 0) == 0 &&
            signal(SIGTTOU, SIG_IGN) != SIG_ERR && sigprocmask(SIG_SETMASK, &none, NULL) == 0) ||
           fail_system("cannot set up a process");
}

bool job_start(Job *job, JobBody *body, const void *context)
{
    fflush(NULL);
    // Orphans come to this process, which can then tell when a group is empty.
    const pid_t child = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? fork() : -1;
    if (child < 0)
        return fail_system("cannot start a process");
    if (child == 0) {
        const bool ok = detach() && body(context);
        if (!ok)
            error_print();
        fflush(NULL);
        _exit(!ok);
    }
    // Whichever comes first; the other call may fail.
    setpgid(child, child);
    *job = (Job){.group = child, .is_running = true};
    return true;
}

void job_collect(Job *job)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid != job->group)
            continue;
        job->is_running = false;
        job->status = process_exit_status(status);
    }
    // Its number is free for others from now on.
    if (job->group && !job->is_running && kill(-job->group, 0) != 0)
        job->group = 0;
}

static void signal_and_wait(Job *job, int number)
{
    enum { PATIENCE_MILLISECONDS = 2000, RETRY_MICROSECONDS = 2000 };
    if (!job->group)
        return;
    kill(-job->group, number);
    kill(-job->group, SIGCONT);
    const int64_t deadline = milliseconds_now() + PATIENCE_MILLISECONDS;
    for (job_collect(job); job->group && milliseconds_now() < deadline; job_collect(job))
        usleep(RETRY_MICROSECONDS);
}

void job_end(Job *job)
{
    job_collect(job);
    signal_and_wait(job, SIGTERM);
    signal_and_wait(job, SIGKILL);
}
