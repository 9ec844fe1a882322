#include "run/warm/servers.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/private_folder.h"
#include "base/program.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MEMORY_VARIABLE "CUNINJA_WARM_MEMORY"

typedef struct {
    const char *socket_path;
    int64_t last_use;
    uint64_t memory;
} Server;

const char *servers_folder(void)
{
    return private_folder("warm");
}

// The process id is 0 for a server in another namespace.
static int connect_to(const char *socket_path, pid_t *pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t size = strlen(socket_path) + 1;
    if (size > sizeof address.sun_path || !folder_is_private(path_folder(socket_path)))
        return -1;
    memcpy(address.sun_path, socket_path, size);
    // A server that is stopped must not keep the caller waiting.
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection < 0)
        return -1;
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0 || peer.uid != geteuid()) {
        close(connection);
        return -1;
    }
    *pid = peer.pid;
    return connection;
}

int server_connect(const char *socket_path)
{
    pid_t pid = 0;
    return connect_to(socket_path, &pid);
}

// -1 if there is no server.
static pid_t server_process(const char *socket_path)
{
    pid_t pid = 0;
    const int connection = connect_to(socket_path, &pid);
    if (connection < 0)
        return -1;
    close(connection);
    return pid;
}

bool server_listens(const char *socket_path)
{
    return server_process(socket_path) >= 0;
}

bool server_stop(const char *socket_path)
{
    enum { MOST_WAITS = 5000, WAIT_MICROSECONDS = 1000 };
    if (!folder_is_private(path_folder(socket_path)))
        return true;
    const pid_t pid = server_process(socket_path);
    // One that no signal reaches ends when it misses its socket.
    if (!file_remove(socket_path))
        return false;
    if (pid <= 0 || pid == getpid())
        return true;
    const char *identity = process_identity(pid);
    if (kill(pid, SIGKILL) != 0 && errno != ESRCH)
        return fail_system("cannot end the warm compiler %d", (int)pid);
    for (size_t i = 0; identity && i < MOST_WAITS && str_equal(process_identity(pid), identity); i++)
        usleep(WAIT_MICROSECONDS);
    return true;
}

static uint64_t memory_share(void)
{
    enum { SHARE = 3 };
    const char *given = environment_get(MEMORY_VARIABLE);
    if (given && str_matches(given, "^[0-9]{1,9}$"))
        return strtoull(given, NULL, 10) * MEBIBYTE;
    return memory_limit() / SHARE;
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = ((const Server *)a)->last_use;
    const int64_t second = ((const Server *)b)->last_use;
    return (first < second) - (first > second);
}

const char *servers_crowded_mark(const char *folder)
{
    return path_join(folder, "crowded");
}

bool servers_trim(const char *folder)
{
    enum { SECONDS_TO_START = 10 };
    const uint64_t share = memory_share();
    VEC(Server) servers = {0};
    const StrList names = folder_names(folder);
    const int64_t now = file_info(folder).modified;
    EACH (name, names) {
        const char *path = path_join(folder, *name);
        if (str_equal(path, servers_crowded_mark(folder)))
            continue;
        const pid_t pid = server_process(path);
        const int64_t last_use = file_info(path).modified;
        const bool is_abandoned = pid < 0 && last_use && (now - last_use) / NANOSECONDS > SECONDS_TO_START;
        if (is_abandoned && !file_remove(path))
            return false;
        if (pid > 0)
            PUSH(&servers, {path, last_use, memory_in_use(pid)});
    }
    if (servers.count)
        qsort(servers.items, servers.count, sizeof *servers.items, newest_first);
    uint64_t total = 0;
    EACH (server, servers) {
        if (server->memory <= share)
            total += server->memory;
        if ((server->memory > share || total > share) && !server_stop(server->socket_path))
            return false;
    }
    return total > share / 2 ? file_write(servers_crowded_mark(folder), bytes_of(""))
                             : file_remove(servers_crowded_mark(folder));
}
