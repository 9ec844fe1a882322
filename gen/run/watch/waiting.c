#include "run/watch/waiting.h"

#include "base/arena.h"

#include <poll.h>

// In milliseconds.
enum {
    FOR_EVER = -1,
    AFTER_ONE_FILE = 30, // an editor's save is several events
    AFTER_MANY_FILES = 250,
    LONGEST_BURST = 5000,
    WITHOUT_INOTIFY = 500,
};

typedef enum { EVENT_NONE, EVENT_FILES, EVENT_END } Event;

static Event next_event(int signals, const Scanner *scanner, int timeout)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {scanner ? scanner->inotify : -1, POLLIN, 0}};
    // Whatever it returns, both are read.
    (void)poll(sources, COUNT(sources), timeout);
    if (signals_ask_for_end(signals))
        return EVENT_END;
    ArenaMark *mark = arena_mark();
    const bool is_due = scanner && snapshot_is_due(scanner);
    arena_release(mark);
    return is_due ? EVENT_FILES : EVENT_NONE;
}

// This may happen any number of times in a round, so it keeps no memory.
static size_t count_changes(Scanner *scanner, const Snapshot *snapshot)
{
    ArenaMark *mark = arena_mark();
    const Snapshot now = snapshot_take(scanner);
    const size_t count = snapshot_saves(scanner, snapshot, &now).count;
    arena_release(mark);
    return count;
}

Waking wait_for_job(int signals, Job *job)
{
    for (job_collect(job); job->is_running; job_collect(job))
        if (next_event(signals, NULL, FOR_EVER) == EVENT_END)
            return WOKEN_TO_END;
    return WOKEN_BY_JOB;
}

Waking wait_for_save(int signals, Job *job, Scanner *scanner, const Snapshot *snapshot)
{
    const bool was_running = job->is_running;
    for (;;) {
        const Event event = next_event(signals, scanner, scanner->trouble ? WITHOUT_INOTIFY : FOR_EVER);
        if (event == EVENT_END)
            return WOKEN_TO_END;
        if ((event == EVENT_FILES || scanner->trouble) && count_changes(scanner, snapshot))
            return WOKEN_BY_SAVE;
        job_collect(job);
        if (was_running && !job->is_running)
            return WOKEN_BY_JOB;
    }
}

static bool wait_for_quiet(int signals, const Scanner *scanner, int64_t quiet)
{
    int64_t now = milliseconds_now();
    const int64_t latest = now + LONGEST_BURST;
    for (int64_t end = now + quiet; now < end && now < latest; now = milliseconds_now()) {
        const Event event = next_event(signals, scanner, (int)(end - now));
        if (event == EVENT_END)
            return false;
        if (event == EVENT_FILES)
            end = milliseconds_now() + quiet;
    }
    return true;
}

Waking wait_for_rest(int signals, Scanner *scanner, const Snapshot *snapshot, Snapshot *rested)
{
    if (!wait_for_quiet(signals, scanner, AFTER_ONE_FILE))
        return WOKEN_TO_END;
    *rested = snapshot_take(scanner);
    const StrList changes = snapshot_changes(snapshot, rested);
    // A file that is gone is most often about to be written anew.
    if (changes.count == 1 && map_get(&rested->signatures, changes.items[0]))
        return WOKEN_BY_SAVE;
    if (!wait_for_quiet(signals, scanner, AFTER_MANY_FILES))
        return WOKEN_TO_END;
    *rested = snapshot_take(scanner);
    return WOKEN_BY_SAVE;
}
