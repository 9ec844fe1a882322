#include "run/warm/servers.h"

#include "base/cgroup.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MEMORY_VARIABLE "CUNINJA_WARM_MEMORY"

// Leaves room for a server's name in a socket's address.
enum { LONGEST_FOLDER = 72 };

typedef struct {
    const char *socket_path;
    int64_t last_use;
    uint64_t memory;
} Server;

static bool is_private(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IRWXG | S_IRWXO));
}

const char *servers_folder(void)
{
    const StrList parents = LIST(environment_get("XDG_RUNTIME_DIR"), P_tmpdir);
    EACH (parent, parents) {
        const char *folder = str_format("%s/cuninja-%u.warm", *parent, (unsigned)geteuid());
        if (*folder != '/' || strlen(folder) > LONGEST_FOLDER)
            continue;
        if ((mkdir(folder, S_IRWXU) == 0 || errno == EEXIST) && is_private(folder))
            return folder;
    }
    return NULL;
}

// The process id is 0 for a server in another namespace.
static int connect_to(const char *socket_path, pid_t *pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t size = strlen(socket_path) + 1;
    if (size > sizeof address.sun_path || !is_private(path_folder(socket_path)))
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
    if (!is_private(path_folder(socket_path)))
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
    enum { MEBIBYTE = 1024 * 1024, SHARE = 3 };
    const char *given = environment_get(MEMORY_VARIABLE);
    if (given && str_matches(given, "^[0-9]{1,9}$"))
        return strtoull(given, NULL, 10) * MEBIBYTE;
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t allowed = cgroup_memory_limit("/proc/self");
    if (allowed < memory)
        memory = allowed;
    return memory / SHARE;
}

static uint64_t resident_memory(pid_t pid)
{
    const StrList pages = list_split(str_or(file_text(str_format("/proc/%d/statm", (int)pid)), ""), " ");
    if (pages.count < 2)
        return 0;
    return strtoull(pages.items[1], NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = ((const Server *)a)->last_use;
    const int64_t second = ((const Server *)b)->last_use;
    return (first < second) - (first > second);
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
        const pid_t pid = server_process(path);
        const int64_t last_use = file_info(path).modified;
        const bool is_abandoned = pid < 0 && last_use && (now - last_use) / NANOSECONDS > SECONDS_TO_START;
        if (is_abandoned && !file_remove(path))
            return false;
        if (pid > 0)
            PUSH(&servers, {path, last_use, resident_memory(pid)});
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
    return true;
}
