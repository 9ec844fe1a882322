#include "run/warm/holder.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "run/warm/protocol.h"
#include "run/warm/servers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define IDLE_VARIABLE "CUNINJA_WARM_IDLE"
#define IDLE_SECONDS "900"
#define NUMBER "^[0-9]{1,9}$"

void holder_log(const WarmTool *tool, const char *pattern, ...)
{
    enum { LARGEST_LOG = 1024 * 1024 };
    va_list arguments;
    va_start(arguments, pattern);
    const char *line = str_format("%s: %s: %s\n", tool->output, tool->name, str_vformat(pattern, arguments));
    va_end(arguments);
    const char *path = layout_in_state(tool->layout, "warm.log");
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    if (file_info(path).size > LARGEST_LOG)
        flags |= O_TRUNC;
    const int log = open(path, flags, 0666);
    if (log < 0 || write(log, line, strlen(line)) < 0)
        warn("cannot write %s: %s", path, strerror(errno));
    if (log >= 0)
        close(log);
}

static void log_error(const Holder *holder)
{
    holder_log(holder->tool, "%s", str_trim(error_text()));
}

bool holder_open(const WarmTool *tool, Holder *holder)
{
    *holder = (Holder){tool, .lease_path = lease_path(tool->layout, tool->output, tool->name)};
    holder->lease = lease_read(holder->lease_path);
    Lease *lease = &holder->lease;
    if (!tool->changed.count && !lease->token)
        return false;
    if (lease->folder)
        holder->socket_path = lease_socket(tool->layout, holder->lease_path, lease);
    const char *folder = servers_folder();
    const char *reason = launch_obstacle(tool->argv, tool->launcher);
    if (!folder)
        reason = "there is no private folder for its socket";
    if (reason) {
        holder_drop(holder, reason);
        holder_log(tool, "cold: %s", reason);
        return false;
    }
    const char *key = hash_list(LIST(tool->key, launch_key(tool->argv)));
    if (!str_equal(lease->key, key) || !str_equal(lease->folder, folder)) {
        holder_drop(holder, "its flags, tools or environment have changed");
        *lease = (Lease){.folder = folder, .key = key};
    }
    holder->socket_path = lease_socket(tool->layout, holder->lease_path, lease);
    return true;
}

void holder_save(const Holder *holder)
{
    if (!lease_write(holder->lease_path, &holder->lease))
        log_error(holder);
}

void holder_drop(Holder *holder, const char *reason)
{
    if (!holder->lease.token)
        return;
    holder_log(holder->tool, "dropped: %s", reason);
    holder->lease.token = NULL;
    if (!server_stop(holder->socket_path))
        log_error(holder);
    holder_save(holder);
}

Outcome holder_fork(Holder *holder)
{
    if (!file_touch(holder->socket_path))
        log_error(holder);
    const Outcome outcome = launch_fork(holder->socket_path, holder->lease.token, ".");
    if (outcome.is_stale)
        holder_drop(holder, outcome.reason);
    return outcome;
}

// A small gain must show twice, or edits that go back and forth between two files would all run cold.
void holder_follow(Holder *holder, const Point *point, size_t text_size)
{
    enum { LARGE_SHARE = 2, SMALL_SHARE = 16 };
    Lease *lease = &holder->lease;
    if (!lease->token || !point || point->offset <= lease->offset + text_size / SMALL_SHARE) {
        lease->lags = 0;
        return;
    }
    lease->lags++;
    if (lease->lags > 1 || point->offset > lease->offset + text_size / LARGE_SHARE)
        holder_drop(holder, "the edits have moved far past its holding point");
}

bool holder_may_start(Holder *holder)
{
    const size_t misses = holder->lease.misses;
    const bool is_power_of_two = !(misses & (misses - 1));
    if (is_power_of_two)
        return true;
    holder->lease.misses++;
    holder_log(holder->tool, "cold: it could not be held before");
    return false;
}

// A server gets its token before the lease does, so one that was never accepted is never used.
static const char *new_token(const Holder *holder, const Point *point)
{
    return hash_list(LIST(holder->lease.key, point->hash, process_identity(getpid()),
                          str_format("%" PRId64, holder->tool->start)));
}

static const char *number_or(const char *variable, const char *fallback)
{
    const char *value = environment_get(variable);
    if (value && str_matches(value, NUMBER))
        return value;
    return fallback;
}

Outcome holder_start(Holder *holder, const Point *point, StrList settings)
{
    const WarmTool *tool = holder->tool;
    if (!server_stop(holder->socket_path) || !lease_write(holder->lease_path, &holder->lease))
        return (Outcome){.status = -1, .reason = str_trim(error_text())};
    settings = list_copy(settings);
    ADD(&settings, str_concat(HOLD_SOCKET "=", holder->socket_path),
        str_concat(HOLD_TOKEN "=", new_token(holder, point)),
        str_concat(HOLD_LEASE "=", path_join(tool->layout->root, holder->lease_path)),
        str_concat(HOLD_IDLE "=", number_or(IDLE_VARIABLE, IDLE_SECONDS)),
        str_format(HOLD_START "=%" PRId64, tool->start), str_concat(HOLD_TEXT "=", tool->text),
        str_format(HOLD_OFFSET "=%zu", point->offset),
        str_concat(HOLD_KEYED "=", str_or(tool->module_file, "")));
    const char *owner = number_or(WARM_OWNER_VARIABLE, NULL);
    if (owner)
        ADD(&settings, str_format(HOLD_OWNER "=/proc/%s/stat", owner));
    return launch_new(tool->argv, settings);
}

void holder_accept(Holder *holder, const Point *point)
{
    if (!server_listens(holder->socket_path)) {
        holder_reject(holder, "it left no server");
        return;
    }
    if (!servers_trim(holder->lease.folder))
        log_error(holder);
    if (!server_listens(holder->socket_path)) {
        holder_reject(holder, "it does not fit into the memory for warm compilers");
        return;
    }
    holder->lease.token = new_token(holder, point);
    holder->lease.point_hash = point->hash;
    holder->lease.offset = point->offset;
    holder->lease.lags = 0;
    holder->lease.misses = 0;
    holder_log(holder->tool, "held at %s:%zu", point->file, point->line);
}

void holder_reject(Holder *holder, const char *reason)
{
    holder->lease.misses++;
    holder_log(holder->tool, "cold: %s", reason);
    if (!server_stop(holder->socket_path))
        log_error(holder);
}
