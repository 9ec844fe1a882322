// The process that stays at the holding point, and forks for each request.
#include "run/warm/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 250, REQUEST_MILLISECONDS = 5000, MOST_FORKS = 256, KIBIBYTE = 1024 };

static int ready = -1, listener = -1, owner = -1, endings = -1;
static ino_t socket_inode;
static sigset_t tools_mask;

// Not on the heap, which stays as the tool left it.
static struct {
    pid_t pid;
    int connection;
} forks[MOST_FORKS];
static size_t fork_count;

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

static bool start_reaping(void)
{
    sigset_t child;
    if (sigemptyset(&child) != 0 || sigaddset(&child, SIGCHLD) != 0 ||
        sigprocmask(SIG_BLOCK, &child, &tools_mask) != 0)
        return false;
    endings = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    return endings >= 0;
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
    for (size_t i = 0; i < fork_count; i++)
        close(forks[i].connection);
    if (close(listener) != 0 || close(endings) != 0 || sigprocmask(SIG_SETMASK, &tools_mask, NULL) != 0 ||
        (hold.is_shared && dup2(sent[SENT_FILES], FILES_DESCRIPTOR) < 0) ||
        !tie_to_step_and_server(connection, server) || fchdir(sent[SENT_FOLDER]) != 0 ||
        dup2(sent[SENT_STDOUT], STDOUT_FILENO) < 0 || dup2(sent[SENT_STDERR], STDERR_FILENO) < 0)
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
static bool answer(int connection)
{
    const pid_t server = getpid();
    int sent[SENT_COUNT];
    if (!receive(connection, sent)) {
        close(connection);
        return false;
    }
    pid_t child = -1;
    if (send(connection, "", 1, MSG_NOSIGNAL) == 1)
        child = page_pool_fork();
    if (child == 0) {
        become_fork(connection, server, sent);
        return true;
    }
    close_all(sent, SENT_COUNT);
    if (child < 0) {
        close(connection);
        return false;
    }
    forks[fork_count].pid = child;
    forks[fork_count++].connection = connection;
    return false;
}

static void reap(void)
{
    struct signalfd_siginfo ignored;
    if (read(endings, &ignored, sizeof ignored) < 0 && errno != EAGAIN)
        end();
    for (size_t i = fork_count; i-- > 0;) {
        int status = 0;
        struct rusage usage;
        const pid_t ended = wait4(forks[i].pid, &status, WNOHANG, &usage);
        if (!ended)
            continue;
        const ForkEnd result = {status, usage.ru_maxrss * KIBIBYTE};
        // A step that was killed takes no answer.
        if (ended < 0 || (send(forks[i].connection, &result, sizeof result, MSG_NOSIGNAL) < 0 &&
                          errno != EPIPE && errno != ECONNRESET))
            end();
        close(forks[i].connection);
        forks[i] = forks[--fork_count];
        page_pool_take_back();
    }
}

// Returns only in forks.
static void serve(void)
{
    int64_t last_use = seconds_now();
    page_pool_open();
    while (fork_count || (seconds_now() - last_use <= hold.idle && owner_lives() && inode_of(hold.lease) &&
                          inode_of(hold.socket) == socket_inode)) {
        page_pool_tend();
        struct pollfd wanted[] = {{.fd = endings, .events = POLLIN},
                                  {.fd = fork_count < MOST_FORKS ? listener : -1, .events = POLLIN},
                                  {.fd = page_pool_descriptor(), .events = POLLIN}};
        if (poll(wanted, sizeof wanted / sizeof *wanted, LOOK_MILLISECONDS) <= 0)
            continue;
        if (wanted[0].revents) {
            reap();
            last_use = seconds_now();
        }
        if (!wanted[1].revents)
            continue;
        const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0)
            break;
        if (answer(connection))
            return;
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
        if (!let_go() || !start_reaping() || !start_listening() || close(ready) != 0)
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
