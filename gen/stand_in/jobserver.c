#include "stand_in/jobserver.h"

#include "base/diag.h"
#include "base/identity.h"
#include "base/program.h"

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
    return status[0].st_ino == status[1].st_ino ? ends.items[0] : NULL;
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
        sigaction(held_signals[i],
                  held_signals[i] == SIGCHLD ? &(struct sigaction){.sa_handler = SIG_DFL} : &old_actions[i],
                  NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
}

Jobserver jobserver_open(void)
{
    hold_signals();
    const StrList flags = environment_list("MAKEFLAGS", " ");
    const char *address = NULL;
    EACH (flag, flags)
        address = str_starts(*flag, "--jobserver-auth=") ? strchr(*flag, '=') + 1 : address;
    const char *path = address ? str_after(address, "fifo:") : NULL;
    // Make 4.3 names its pipe to every recipe, but hands it only to those marked with "+".
    if (address && !path)
        path = pipe_of(getpid(), address) ? pipe_of(getpid(), address) : pipe_of(build_driver(), address);
    // Opened anew, so that not blocking is ours alone.
    return (Jobserver){.pipe = path ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1};
}

void jobserver_keep(Jobserver *server, size_t count)
{
    while (server->tokens.size > count)
        if (write(server->pipe, &server->tokens.data[--server->tokens.size], 1) != 1)
            warn("cannot give a job's token back to Make");
}

void jobserver_close(Jobserver *server)
{
    jobserver_keep(server, 0);
    jobserver_release_signals();
}

void jobserver_wait(Jobserver *server, bool wants_token)
{
    sigset_t open_mask = old_mask;
    sigdelset(&open_mask, SIGCHLD);
    char token = '\0';
    if (ppoll(&(struct pollfd){wants_token ? server->pipe : -1, POLLIN, 0}, 1, NULL, &open_mask) > 0 &&
        read(server->pipe, &token, 1) == 1)
        buffer_add_char(&server->tokens, token);
    if (ending_signal) {
        jobserver_close(server);
        raise(ending_signal);
    }
}
