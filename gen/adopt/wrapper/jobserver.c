#include "adopt/wrapper/jobserver.h"

#include "adopt/wrapper/make_flags.h"
#include "base/diag.h"
#include "base/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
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

// Make puts a finished job's token into the pipe, and takes it out again for its next job. That comes first:
// a source that starts late ends the build alone.
void jobserver_take(Jobserver *server)
{
    enum { HEAD_START_MICROSECONDS = 3000 };
    struct pollfd wanted = {.fd = server->pipe, .events = POLLIN};
    if (poll(&wanted, 1, 0) <= 0)
        return;
    usleep(HEAD_START_MICROSECONDS);
    jobserver_take_now(server);
}

bool jobserver_lend(Jobserver *server)
{
    // Only an end that cannot write tells when all others have gone.
    const int reader = open(str_format("/proc/self/fd/%d", server->pipe), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (reader < 0 || TEMP_FAILURE_RETRY(write(server->pipe, "+", 1)) != 1)
        return false;
    close(server->pipe);
    server->pipe = reader;
    return true;
}

bool jobserver_await(const Jobserver *server)
{
    struct pollfd wanted = {.fd = server->pipe, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, -1)) > 0 && wanted.revents == POLLIN;
}

void jobserver_take_now(Jobserver *server)
{
    char token = '\0';
    if (read(server->pipe, &token, 1) == 1)
        buffer_add_char(&server->tokens, token);
}
