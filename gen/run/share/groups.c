#include "run/share/groups.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "run/memory/reservation.h"
#include "run/warm/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// One line, "HASH SIZE", for each source that has a point.
#define HISTORY "points"
#define LOCK_ENDING ".lock"
#define FAILURE_ENDING ".failed"

// More would change no choice.
enum { MOST_USERS = 32 };
// About what a compiler keeps of each byte that it has parsed.
enum { MEMORY_PER_BYTE = 64 };

const char *peers_folder(const SharedBuild *build, StrList argv)
{
    return path_join(build->folder, launch_key(argv));
}

static PointUses read_uses(const Peers *peers, SharePoints points)
{
    PointUses uses = {0};
    Map by_hash = {0};
    EACH (point, points)
        PUSH(&uses, {.size = point->size});
    for (size_t i = 0; i < points.count; i++)
        map_put(&by_hash, points.items[i].hash, &uses.items[i]);
    Bytes rest = bytes_of(str_or(file_text(path_join(peers->folder, HISTORY)), ""));
    while (rest.size) {
        const Bytes line = line_next(&rest);
        const char *space = memchr(line.data, ' ', line.size);
        PointUse *use =
            space ? map_get_bytes(&by_hash, (Bytes){line.data, (size_t)(space - line.data)}) : NULL;
        if (!use)
            continue;
        use->users++;
        use->size = strtoul(space, NULL, 10);
    }
    return uses;
}

// A note that is lost only means less sharing.
void peers_note(const Peers *peers, SharePoints points)
{
    const PointUses uses = read_uses(peers, points);
    Buffer lines = {0};
    for (size_t i = 0; i < points.count; i++)
        if (uses.items[i].users < MOST_USERS && points.items[i].size >= LEAST_SHARED_SIZE)
            buffer_format(&lines, "%s %zu\n", points.items[i].hash, points.items[i].size);
    if (!lines.size || !folder_make(peers->folder))
        return;
    const int history =
        open(path_join(peers->folder, HISTORY), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (history < 0)
        return;
    (void)!write(history, lines.data, lines.size);
    close(history);
}

size_t point_to_use(PointUses uses, size_t start_cost, uint64_t free_memory)
{
    size_t best = uses.count;
    size_t held = 0;
    bool may_start = true;
    for (size_t i = 0; i < uses.count; i++) {
        may_start = may_start && uses.items[i].work != WORK_FAILED;
        if (uses.items[i].work == WORK_THERE) {
            best = i;
            held = uses.items[i].size;
        }
    }
    for (size_t i = uses.count; may_start && i-- > 0;) {
        const PointUse use = uses.items[i];
        if (use.size >= held + LEAST_SHARED_SIZE && use.users && use.size * MEMORY_PER_BYTE <= free_memory &&
            use.users * (use.size - held) >= held + start_cost * use.size)
            return i;
    }
    return best;
}

size_t point_with_margin(PointUses uses, size_t index)
{
    enum { PARTS = 32 };
    const size_t least = uses.items[index].size - uses.items[index].size / PARTS;
    while (index && uses.items[index - 1].size >= least && uses.items[index - 1].work == WORK_NONE)
        index--;
    return index;
}

StrList work_places(const SharedBuild *build)
{
    StrList places = {0};
    const StrList keys = folder_names(build->folder);
    EACH (key, keys) {
        const char *folder = path_join(build->folder, *key);
        const StrList names = folder_names(folder);
        EACH (name, names)
            if (str_ends(*name, LOCK_ENDING))
                ADD(&places, path_join(folder, path_stem(*name)));
    }
    return places;
}

bool work_is_starting(const char *place)
{
    const int lock = file_try_lock(str_concat(place, LOCK_ENDING));
    if (lock < 0)
        return errno == EWOULDBLOCK;
    file_unlock(lock);
    return false;
}

void work_give_up(const char *place, const char *reason)
{
    (void)file_replace(str_concat(place, FAILURE_ENDING), bytes_of(reason));
}

const char *work_failure(const char *place)
{
    return file_text(str_concat(place, FAILURE_ENDING));
}

static WorkState work_state(const Peers *peers, const char *place)
{
    if (work_failure(place))
        return WORK_FAILED;
    return work_is_starting(place) || peers->is_ready(place) ? WORK_THERE : WORK_NONE;
}

Choice peers_choose(const Peers *peers, SharePoints points)
{
    Choice choice = {.refusal = "too few sources of this build begin like it", .lock = -1};
    const char *history = path_join(peers->folder, HISTORY);
    const int lock = points.count && (peers->expected || file_exists(history)) ? file_lock(history) : -1;
    if (lock < 0)
        return choice;
    const PointUses uses = read_uses(peers, points);
    EACH (use, uses)
        if (use == &LAST(uses))
            use->users += peers->expected;
    const StrList names = folder_names(peers->folder);
    for (size_t i = 0; i < uses.count; i++) {
        if (!list_has(names, str_concat(points.items[i].hash, LOCK_ENDING)))
            continue;
        const char *place = path_join(peers->folder, points.items[i].hash);
        uses.items[i].work = work_state(peers, place);
        choice.refusal = str_or(work_failure(place), choice.refusal);
    }
    size_t index = point_to_use(uses, peers->start_cost, UINT64_MAX);
    if (index < uses.count && uses.items[index].work == WORK_NONE) {
        choice.refusal = "memory is short";
        index = point_to_use(uses, peers->start_cost, memory_unreserved());
    }
    if (index < uses.count && uses.items[index].work == WORK_NONE && peers->expected < MANY_SIBLINGS)
        index = point_with_margin(uses, index);
    if (index < uses.count) {
        choice.point = &points.items[index];
        choice.size = uses.items[index].size;
        choice.place = path_join(peers->folder, choice.point->hash);
        if (uses.items[index].work == WORK_NONE)
            choice.lock = file_try_lock(str_concat(choice.place, LOCK_ENDING));
    }
    file_unlock(lock);
    return choice;
}

const char *choice_decline(const Choice *choice, const char *reason)
{
    if (choice->lock >= 0)
        file_unlock(choice->lock);
    return reason;
}
