#include "inspect/gpu/input.h"

#include "base/diag.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The run's pipe holds one page, so room in it shows that the run has read what was there.
enum { PORTION = 4096 };

// There is one standard input, so these are the process's.
static off_t file_start = -1;
static int copy = -1; // what earlier runs have read

typedef struct {
    int pipe[2], control[2];
    bool is_socket;
} Feeder;

// False if the run has ended, and `descriptor` is not ready.
static bool wait_for(const Feeder *feeder, int descriptor, short event)
{
    struct pollfd polled[] = {{descriptor, event, 0}, {feeder->control[1], POLLIN, 0}};
    while (poll(polled, COUNT(polled), -1) < 0)
        if (errno != EINTR)
            return false;
    return polled[0].revents;
}

static bool has_room(const Feeder *feeder)
{
    return wait_for(feeder, feeder->pipe[1], POLLOUT);
}

// Some sandboxes report room as soon as one byte is free.
static bool put(const Feeder *feeder, const char *portion, ssize_t size)
{
    struct pollfd control = {feeder->control[1], POLLIN, 0};
    while (write(feeder->pipe[1], portion, (size_t)size) != size)
        if (errno != EAGAIN || poll(&control, 1, 1) > 0)
            return false;
    return true;
}

// Passes a portion on, and leaves it in the input. Returns its size.
static ssize_t offer(const Feeder *feeder, char *portion)
{
    if (!wait_for(feeder, STDIN_FILENO, POLLIN))
        return 0;
    if (!feeder->is_socket)
        return tee(STDIN_FILENO, feeder->pipe[1], PORTION, 0);
    const ssize_t size = recv(STDIN_FILENO, portion, PORTION, MSG_PEEK);
    return size <= 0 || put(feeder, portion, size) ? size : 0;
}

static bool feed_all(const Feeder *feeder)
{
    char portion[PORTION];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(copy, portion, sizeof portion, at)) > 0; at += size)
        if (!put(feeder, portion, size) || !has_room(feeder))
            return true;
    while (size >= 0 && (size = offer(feeder, portion)) > 0 && has_room(feeder)) {
        size = read(STDIN_FILENO, portion, (size_t)size);
        if (size < 0 || write(copy, portion, (size_t)size) != size)
            return false;
    }
    return size >= 0;
}

// It keeps the pipe's other end open, so that a run that has ended is not taken for one that has read.
static int feed(void *context)
{
    const Feeder *feeder = context;
    close(feeder->control[0]);
    return !(feed_all(feeder) || fail_system("cannot pass the standard input on"));
}

static bool start_feeder(Feeder *feeder, RunInput *input)
{
    if (copy < 0)
        copy = memfd_create("input", MFD_CLOEXEC);
    if (copy < 0 || pipe2(feeder->pipe, O_CLOEXEC) != 0 ||
        fcntl(feeder->pipe[1], F_SETPIPE_SZ, PORTION) < 0 ||
        fcntl(feeder->pipe[1], F_SETFL, O_NONBLOCK) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, feeder->control) != 0)
        return fail_system("cannot keep the standard input for each run");
    *input = (RunInput){feeder->pipe[0], .control = feeder->control[0]};
    const bool ok = process_fork(feed, feeder, &input->feeder);
    close(feeder->pipe[1]);
    close(feeder->control[1]);
    return ok;
}

bool run_input_open(RunInput *input)
{
    struct stat status;
    *input = (RunInput){.descriptor = STDIN_FILENO};
    if (fstat(STDIN_FILENO, &status) != 0)
        return true;
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return start_feeder(&(Feeder){.is_socket = S_ISSOCK(status.st_mode)}, input);
    if (!S_ISREG(status.st_mode))
        return true;
    file_start =
        file_start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, file_start, SEEK_SET);
    return file_start >= 0 || fail_system("cannot go back in the standard input");
}

void run_input_close(const RunInput *input)
{
    if (!input->feeder)
        return;
    close(input->descriptor);
    close(input->control);
    // Whoever waited for the run may have collected it.
    while (waitpid(input->feeder, NULL, 0) < 0 && errno == EINTR)
        continue;
}
