// A group's held tool: a server of warm/, whose forks each work on the files of another source.
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "run/share/attempt.h"
#include "run/share/siblings.h"
#include "run/warm/protocol.h"
#include "run/warm/servers.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// A long build comes to other groups, and needs the memory for those.
#define IDLE_SECONDS "120"

static const char *socket_of(const char *place)
{
    return path_join(str_or(servers_folder(), "/"), hash_name(place));
}

static const char *token_of(const char *place)
{
    return hash_list(LIST(place));
}

size_t attempt_expects(const Attempt *attempt, const char *source)
{
    return attempt->tool->is_first_run && attempt->build.has_driver ? siblings_to_come(source) : 0;
}

Choice attempt_choose(Attempt *attempt, const Peers *peers, SharePoints points)
{
    const Choice choice = peers_choose(peers, points);
    if (processor_count() <= FEW_CORES) {
        peers_note(peers, points);
    } else {
        attempt->peers = *peers;
        attempt->unnoted = points;
    }
    return choice;
}

bool held_is_ready(const char *place)
{
    return server_listens(socket_of(place));
}

void held_stop_all(const SharedBuild *build)
{
    const StrList places = work_places(build);
    EACH (place, places)
        (void)server_stop(socket_of(*place));
}

static Outcome start_server(const Attempt *attempt, const char *place, StrList argv, StrList settings)
{
    settings = list_copy(settings);
    ADD(&settings, str_concat(HOLD_SOCKET "=", socket_of(place)), str_concat(HOLD_TOKEN "=", token_of(place)),
        str_concat(HOLD_LEASE "=", attempt->build.folder), str_concat(HOLD_IDLE "=", IDLE_SECONDS),
        str_format(HOLD_OWNER "=/proc/%d/stat", (int)attempt->build.owner),
        str_format(HOLD_START "=%" PRId64, attempt->tool->start), str_concat(HOLD_FILES "=", attempt->folder),
        str_concat("TMPDIR=", attempt->build.folder));
    // One that was killed has left its socket.
    (void)server_stop(socket_of(place));
    const Outcome outcome = launch_new(argv, settings);
    if (!held_is_ready(place))
        work_give_up(place, str_or(outcome.reason, "it could not be held, or has had to give up its memory"));
    else if (servers_trim(servers_folder()) && !held_is_ready(place))
        work_give_up(place, "it does not fit into the memory for held compilers");
    return outcome;
}

// The wait is for a parse that this step would have to do itself.
static Outcome ask_server(const Attempt *attempt, const char *place)
{
    enum { LOOK_MICROSECONDS = 10000 };
    while (!held_is_ready(place) && work_is_starting(place))
        usleep(LOOK_MICROSECONDS);
    (void)file_touch(socket_of(place));
    const Outcome outcome = launch_fork(socket_of(place), token_of(place), attempt->folder);
    if (outcome.is_stale)
        (void)server_stop(socket_of(place));
    return outcome;
}

const char *attempt_held(Attempt *attempt, const Choice *choice, StrList argv, StrList settings)
{
    attempt->has_started = choice->lock >= 0;
    attempt->shared_size = choice->size;
    Outcome outcome;
    if (attempt->has_started)
        outcome = start_server(attempt, choice->place, argv, settings);
    else
        outcome = ask_server(attempt, choice->place);
    if (attempt->has_started)
        file_unlock(choice->lock);
    attempt->messages = outcome.messages;
    if (outcome.status < 0)
        return outcome.reason;
    if (outcome.status)
        return "it reports errors";
    if (bytes_contain(outcome.messages, ALIAS_MARK) || bytes_contain(outcome.messages, FILES_PATH) ||
        strlen(outcome.messages.data) != outcome.messages.size)
        return "its messages name its files";
    return NULL;
}
