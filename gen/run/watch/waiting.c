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

static Event next_event(int signals, const Surveyor *surveyor, int timeout)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {surveyor ? surveyor->inotify : -1, POLLIN, 0}};
    // Whatever it returns, both are read.
    (void)poll(sources, COUNT(sources), timeout);
    if (signals_ask_for_end(signals))
        return EVENT_END;
    arena_scratch_begin();
    const bool is_due = surveyor && survey_is_due(surveyor);
    arena_scratch_end();
    return is_due ? EVENT_FILES : EVENT_NONE;
}

// This may happen any number of times in a round, so it keeps no memory.
static size_t count_changes(Surveyor *surveyor, const Survey *survey)
{
    arena_scratch_begin();
    const Survey now = survey_take(surveyor);
    const size_t count = survey_saves(surveyor, survey, &now).count;
    arena_scratch_end();
    return count;
}

Waking wait_for_job(int signals, Job *job)
{
    for (job_collect(job); job->is_running; job_collect(job))
        if (next_event(signals, NULL, FOR_EVER) == EVENT_END)
            return WOKEN_TO_END;
    return WOKEN_BY_JOB;
}

Waking wait_for_save(int signals, Job *job, Surveyor *surveyor, const Survey *survey)
{
    const bool was_running = job->is_running;
    for (;;) {
        const Event event = next_event(signals, surveyor, surveyor->trouble ? WITHOUT_INOTIFY : FOR_EVER);
        if (event == EVENT_END)
            return WOKEN_TO_END;
        if ((event == EVENT_FILES || surveyor->trouble) && count_changes(surveyor, survey))
            return WOKEN_BY_SAVE;
        job_collect(job);
        if (was_running && !job->is_running)
            return WOKEN_BY_JOB;
    }
}

static bool wait_for_quiet(int signals, const Surveyor *surveyor, int64_t quiet)
{
    int64_t now = milliseconds_now();
    const int64_t latest = now + LONGEST_BURST;
    for (int64_t end = now + quiet; now < end && now < latest; now = milliseconds_now()) {
        const Event event = next_event(signals, surveyor, (int)(end - now));
        if (event == EVENT_END)
            return false;
        if (event == EVENT_FILES)
            end = milliseconds_now() + quiet;
    }
    return true;
}

Waking wait_for_rest(int signals, Surveyor *surveyor, const Survey *survey, Survey *rested)
{
    if (!wait_for_quiet(signals, surveyor, AFTER_ONE_FILE))
        return WOKEN_TO_END;
    *rested = survey_take(surveyor);
    const StrList changes = survey_changes(survey, rested);
    // A file that is gone is most often about to be written anew.
    if (changes.count == 1 && map_get(&rested->signatures, changes.items[0]))
        return WOKEN_BY_SAVE;
    if (!wait_for_quiet(signals, surveyor, AFTER_MANY_FILES))
        return WOKEN_TO_END;
    *rested = survey_take(surveyor);
    return WOKEN_BY_SAVE;
}
