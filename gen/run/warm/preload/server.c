// The process that stays at the holding point, and forks for one request at a time.
#include "run/warm/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 250, REQUEST_MILLISECONDS = 5000 };

static int ready = -1, listener = -1, owner = -1;
static ino_t socket_inode;

static void close_unless_needed(int descriptor)
{
    if (descriptor != ready && !is_needed_by_forks(descriptor))
        close(descriptor);
}

// Whoever waits for the step's pipes, locks, terminal or folder must not wait for this process.
static bool let_go(void)
{
    if (setsid() < 0 || chdir("/") != 0 || !each_descriptor(close_unless_needed))
        return false;
    const int null = openat(AT_FDCWD, "/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (dup2(null, standard) < 0)
            return false;
    return null <= STDERR_FILENO || close(null) == 0;
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, 0) != 0)
        return 0;
    return status.st_ino;
}

// The descriptor stays with its process, even if the number goes to another.
static bool owner_lives(void)
{
    enum { UP_TO_STATE = 128 };
    char line[UP_TO_STATE] = {0};
    if (!*hold.owner)
        return true;
    if (pread(owner, line, sizeof line - 1, 0) <= 0)
        return false;
    const char *name_end = strrchr(line, ')');
    return name_end && strncmp(name_end, ") Z", 3) != 0;
}

static bool start_listening(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t size = strlen(hold.socket) + 1;
    if (*hold.owner)
        owner = openat(AT_FDCWD, hold.owner, O_RDONLY | O_CLOEXEC);
    if (size > sizeof address.sun_path || !owner_lives())
        return false;
    memcpy(address.sun_path, hold.socket, size);
    listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) != 0)
        return false;
    socket_inode = inode_of(hold.socket);
    return listen(listener, SOMAXCONN) == 0;
}

static int64_t seconds_now(void)
{
    struct timespec now;
    if (clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        _exit(1);
    return now.tv_sec;
}

static bool is_readable(int descriptor, int milliseconds)
{
    struct pollfd wanted = {.fd = descriptor, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, milliseconds)) > 0;
}

static bool is_own_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static void close_all(const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        close(descriptors[i]);
}

static bool receive(int connection, int sent[SENT_COUNT])
{
    char token[TOKEN_SIZE + 1] = {0};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(SENT_COUNT * sizeof(int))];
    struct iovec data = {token, TOKEN_SIZE};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    if (!is_own_user(connection) || !is_readable(connection, REQUEST_MILLISECONDS) ||
        recvmsg(connection, &message, MSG_CMSG_CLOEXEC) <= 0)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_type != SCM_RIGHTS || header->cmsg_len > CMSG_LEN(SENT_COUNT * sizeof(int)))
        return false;
    const size_t count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(sent, CMSG_DATA(header), count * sizeof(int));
    if (count == SENT_COUNT && strcmp(token, hold.token) == 0)
        return true;
    close_all(sent, count);
    return false;
}

// The kernel kills the fork as the step's end of the connection closes, so it cannot write into the files of
// a later run. It keeps its own end, so a step that sees the connection close knows that the fork is gone.
static bool tie_to_step_and_server(int connection, pid_t server)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == server &&
           fcntl(connection, F_SETOWN, getpid()) == 0 && fcntl(connection, F_SETSIG, SIGKILL) == 0 &&
           fcntl(connection, F_SETFL, O_ASYNC) == 0 && !is_readable(connection, 0);
}

static void become_fork(int connection, pid_t server, const int sent[SENT_COUNT])
{
    hold.report = sent[SENT_REPORT];
    if (close(listener) != 0 || !tie_to_step_and_server(connection, server) ||
        fchdir(sent[SENT_FOLDER]) != 0 || dup2(sent[SENT_STDOUT], STDOUT_FILENO) < 0 ||
        dup2(sent[SENT_STDERR], STDERR_FILENO) < 0)
        give_up(EXIT_STALE, "its fork", "cannot be set up");
}

static _Noreturn void end(void)
{
    // A successor may have the name by now.
    if (inode_of(hold.socket) == socket_inode && unlink(hold.socket) != 0)
        _exit(1);
    _exit(0);
}

// Returns true in the fork.
static bool answer(int connection, const int sent[SENT_COUNT])
{
    const pid_t server = getpid();
    if (send(connection, "", 1, MSG_NOSIGNAL) == 1) {
        const pid_t child = fork();
        if (child == 0) {
            become_fork(connection, server, sent);
            return true;
        }
        int status = 0;
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
            end();
        // A step that was killed takes no answer.
        if (send(connection, &status, sizeof status, MSG_NOSIGNAL) < 0 && errno != EPIPE &&
            errno != ECONNRESET)
            end();
    }
    close_all(sent, SENT_COUNT);
    return false;
}

// Returns only in forks.
static void serve(void)
{
    int64_t last_use = seconds_now();
    while (seconds_now() - last_use <= hold.idle && owner_lives() && inode_of(hold.lease) &&
           inode_of(hold.socket) == socket_inode) {
        if (!is_readable(listener, LOOK_MILLISECONDS))
            continue;
        const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0)
            break;
        int sent[SENT_COUNT];
        if (receive(connection, sent)) {
            if (answer(connection, sent))
                return;
            last_use = seconds_now();
        }
        close(connection);
    }
    end();
}

bool server_split(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    ready = ends[1];
    if (fork() == 0) {
        if (!let_go() || !start_listening() || close(ready) != 0)
            _exit(1);
        serve();
        return true;
    }
    // The step finds out for itself whether there is a server.
    close(ready);
    is_readable(ends[0], -1);
    close(ends[0]);
    return false;
}
