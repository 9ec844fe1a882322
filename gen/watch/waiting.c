#include "watch/waiting.h"

#include "base/arena.h"

// In milliseconds.
enum {
    AFTER_ONE_FILE = 30, // an editor's save is several events
    AFTER_MANY_FILES = 250,
    LONGEST_BURST = 5000,
    WITHOUT_INOTIFY = 500,
};

typedef enum { EVENT_NONE, EVENT_FILES, EVENT_END } Event;

static Event next_event(SubprocessSet *jobs, const FolderScanner *scanner, int64_t timeout)
{
    if (subprocesses_wait(jobs, scanner->inotify, timeout).signal)
        return EVENT_END;
    ArenaMark *mark = arena_mark();
    const bool is_due = snapshot_is_due(scanner);
    arena_release(mark);
    return is_due ? EVENT_FILES : EVENT_NONE;
}

// This may happen any number of times in a round, so it keeps no memory.
static size_t count_changes(FolderScanner *scanner, const WatchSnapshot *snapshot)
{
    ArenaMark *mark = arena_mark();
    const WatchSnapshot now = snapshot_take(scanner);
    const size_t count = snapshot_saves(scanner, snapshot, &now).count;
    arena_release(mark);
    return count;
}

Waking wait_for_job(SubprocessSet *jobs)
{
    while (!subprocesses_next_finished(jobs))
        if (subprocesses_wait(jobs, NO_DESCRIPTOR, NO_TIMEOUT).signal)
            return WOKEN_TO_END;
    return WOKEN_BY_JOB;
}

Waking wait_for_save(SubprocessSet *jobs, FolderScanner *scanner, const WatchSnapshot *snapshot)
{
    while (!subprocesses_next_finished(jobs)) {
        const Event event = next_event(jobs, scanner, scanner->trouble ? WITHOUT_INOTIFY : NO_TIMEOUT);
        if (event == EVENT_END)
            return WOKEN_TO_END;
        if ((event == EVENT_FILES || scanner->trouble) && count_changes(scanner, snapshot))
            return WOKEN_BY_SAVE;
    }
    return WOKEN_BY_JOB;
}

static bool wait_for_quiet(SubprocessSet *jobs, const FolderScanner *scanner, int64_t quiet)
{
    int64_t now = milliseconds_now();
    const int64_t latest = now + LONGEST_BURST;
    for (int64_t end = now + quiet; now < end && now < latest; now = milliseconds_now()) {
        const Event event = next_event(jobs, scanner, end - now);
        if (event == EVENT_END)
            return false;
        if (event == EVENT_FILES)
            end = milliseconds_now() + quiet;
    }
    return true;
}

Waking wait_for_rest(SubprocessSet *jobs, FolderScanner *scanner, const WatchSnapshot *snapshot,
                     WatchSnapshot *rested)
{
    if (!wait_for_quiet(jobs, scanner, AFTER_ONE_FILE))
        return WOKEN_TO_END;
    *rested = snapshot_take(scanner);
    const StrList changes = snapshot_changes(snapshot, rested);
    // A file that is gone is most often about to be written anew.
    if (changes.count == 1 && map_get(&rested->signatures, changes.items[0]))
        return WOKEN_BY_SAVE;
    if (!wait_for_quiet(jobs, scanner, AFTER_MANY_FILES))
        return WOKEN_TO_END;
    *rested = snapshot_take(scanner);
    return WOKEN_BY_SAVE;
}
