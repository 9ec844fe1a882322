#include "wrap/jobserver.h"

#include "base/diag.h"
#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

pid_t build_driver(void)
{
    for (pid_t pid = getppid(); pid > 1; pid = process_parent(pid))
        if (str_among(process_name(pid), "make gmake ninja ninja-build"))
            return pid;
    return 0;
}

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

static void wake(int signal)
{
    (void)signal;
}

void jobserver_watch_children(bool on)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on ? wake : SIG_DFL}, NULL);
    sigprocmask(on ? SIG_BLOCK : SIG_UNBLOCK, &child, NULL);
}

Jobserver jobserver_open(void)
{
    const StrList flags = list_split(environment_get("MAKEFLAGS") ? environment_get("MAKEFLAGS") : "", " ");
    const char *address = NULL;
    EACH (flag, flags)
        address = str_starts(*flag, "--jobserver-auth=") ? strchr(*flag, '=') + 1 : address;
    const char *path = address ? str_after(address, "fifo:") : NULL;
    // Make 4.3 names its pipe to every recipe, but hands it only to those marked with "+".
    if (address && !path)
        path = pipe_of(getpid(), address) ? pipe_of(getpid(), address) : pipe_of(build_driver(), address);
    // Opened anew, so that not blocking is ours alone.
    return (Jobserver){path ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1};
}

bool jobserver_take(Jobserver server, char *token)
{
    // SIGCHLD is held back outside this wait, so a child that has just ended cuts it short too.
    sigset_t open_mask;
    sigprocmask(SIG_BLOCK, NULL, &open_mask);
    sigdelset(&open_mask, SIGCHLD);
    return ppoll(&(struct pollfd){server.pipe, POLLIN, 0}, 1, NULL, &open_mask) > 0 &&
           read(server.pipe, token, 1) == 1;
}

void jobserver_give_back(Jobserver server, char token)
{
    if (write(server.pipe, &token, 1) != 1)
        warn("cannot give a job's token back to Make");
}
