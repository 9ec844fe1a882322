#include "adopt/wrapper/jobserver.h"

#include "adopt/wrapper/make_flags.h"
#include "base/diag.h"
#include "base/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The path of the pipe whose two ends `pid` holds as the descriptors "R,W", or NULL.
static const char *pipe_of(pid_t pid, const char *descriptors)
{
    StrList ends = list_split(descriptors, ",");
    struct stat status[2];
    if (ends.count != 2)
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        ends.items[i] = str_format("/proc/%d/fd/%s", (int)pid, ends.items[i]);
        if (stat(ends.items[i], &status[i]) != 0 || !S_ISFIFO(status[i].st_mode))
            return NULL;
    }
    if (status[0].st_ino != status[1].st_ino)
        return NULL;
    return ends.items[0];
}

static const int held_signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction old_actions[COUNT(held_signals)];
static sigset_t old_mask;
static volatile sig_atomic_t ending_signal;

static void wake(int signal)
{
    if (signal != SIGCHLD)
        ending_signal = signal;
}

// They are let in only during the wait, so that one which came just before it cuts it short too.
static void hold_signals(void)
{
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT(held_signals); i++)
        sigaddset(&held, held_signals[i]);
    sigprocmask(SIG_BLOCK, &held, &old_mask);
    for (size_t i = 0; i < COUNT(held_signals); i++) {
        sigaction(held_signals[i], NULL, &old_actions[i]);
        if (held_signals[i] == SIGCHLD || old_actions[i].sa_handler != SIG_IGN)
            sigaction(held_signals[i], &(struct sigaction){.sa_handler = wake}, NULL);
    }
}

void jobserver_release_signals(void)
{
    for (size_t i = 0; i < COUNT(held_signals); i++)
        sigaction(held_signals[i], &old_actions[i], NULL);
    // Even if it was ignored, or no child could be waited for.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
}

// NULL without a jobserver.
static const char *jobserver_path(void)
{
    const char *address = make_option("jobserver-auth");
    if (!address)
        return NULL;
    if (str_starts(address, "fifo:"))
        return str_after(address, "fifo:");
    // Make 4.3 names its pipe to every recipe, but hands it only to those marked with "+".
    const char *own = pipe_of(getpid(), address);
    if (own)
        return own;
    return pipe_of(build_driver(), address);
}

Jobserver jobserver_open(void)
{
    hold_signals();
    const char *path = jobserver_path();
    if (!path)
        return (Jobserver){.pipe = -1};
    // Opened anew, so that not blocking is ours alone.
    return (Jobserver){.pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)};
}

void jobserver_keep(Jobserver *server, size_t count)
{
    while (server->tokens.size > count) {
        const char token = server->tokens.data[--server->tokens.size];
        if (TEMP_FAILURE_RETRY(write(server->pipe, &token, 1)) != 1)
            warn("cannot give a job's token back to Make");
    }
}

void jobserver_close(Jobserver *server)
{
    jobserver_keep(server, 0);
    jobserver_release_signals();
}

void jobserver_wait(Jobserver *server, bool wants_token, long most_milliseconds)
{
    const struct timespec limit = {.tv_nsec = most_milliseconds * 1000000};
    sigset_t open_mask = old_mask;
    sigdelset(&open_mask, SIGCHLD);
    struct pollfd watched = {.fd = wants_token ? server->pipe : -1, .events = POLLIN};
    char token = '\0';
    // The read fails if another job was quicker, and the caller then waits again.
    if (ppoll(&watched, 1, most_milliseconds ? &limit : NULL, &open_mask) > 0 &&
        read(server->pipe, &token, 1) == 1)
        buffer_add_char(&server->tokens, token);
    if (ending_signal) {
        jobserver_close(server);
        raise(ending_signal);
    }
}
