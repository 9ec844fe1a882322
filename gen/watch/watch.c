// A round builds, runs, and waits for a save. Each is a process of its own, so that a watch
// of many days takes no more memory than one of a minute.
#include "watch/watch.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "warm/warm.h"
#include "watch/changed_rows.h"
#include "watch/missed.h"
#include "watch/notes.h"
#include "watch/waiting.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { ROUND_AGAIN, ROUND_BROKEN, ROUND_LAST } RoundEnd;

// In memory that all rounds share.
typedef struct {
    bool has_warned;
    size_t echoes;      // the runs in a row that seem to have changed an input themselves
    int64_t echo_delay; // from the start of the last run to the change
} History;

typedef struct {
    const Watched *watched;
    const char *home;
    int signals;
    int inotify, inotify_error;
    int signature_notes, write_notes, kernel_notes;
    History *history;
} Watch;

enum { MOST_ECHOES = 5 };

static void say(const char *text)
{
    printf("cuninja: %s\n", text);
    fflush(stdout);
}

static bool gather_interests(const Watch *watch, Failures failures, Interests *interests)
{
    const Watched *watched = watch->watched;
    const Layouts layouts = watched->layouts(watched->context);
    if (interests->is_users_build) {
        interests_add_command(interests, watched->command);
    } else {
        const char *description = watched->description(watched->context);
        interests_add_file(interests, description);
        ADD(interests->has_failed ? &interests->trees : &interests->folders, path_folder(description));
    }
    EACH (layout, layouts)
        interests_add_build(interests, layout);
    EACH (failure, failures)
        interests_add_failure(interests, failure);
    return folder_enter(watch->home);
}

static void warn_of_limits(const Watch *watch, const Surveyor *surveyor)
{
    if (watch->history->has_warned)
        return;
    if (surveyor->trouble)
        warn("inotify cannot watch all folders (%s), so they are read twice a second; raise "
             "fs.inotify.max_user_%s",
             surveyor->trouble == ENOSPC ? "no watch is left" : strerror(surveyor->trouble),
             watch->inotify < 0 ? "instances" : "watches");
    if (surveyor->is_partial)
        warn("there are too many folders here to watch them all; the files that steps have read are watched");
    watch->history->has_warned = surveyor->trouble || surveyor->is_partial;
}

static bool become_run(const void *command)
{
    return process_replace(LIST("/bin/sh", "-c", command));
}

static bool start_run(const Watch *watch, Job *run)
{
    if (watch->history->echoes < MOST_ECHOES)
        return job_start(run, become_run, watch->watched->run);
    warn("an input has changed during each of the last %d runs, so --run seems to write it; the next save "
         "runs it again",
         MOST_ECHOES);
    return true;
}

// Nothing tells who has written a file. But a person does not save just as each run ends, or equally long
// after each start.
static void note_echo(History *history, bool was_running, const Job *run, int64_t delay)
{
    enum { JITTER_MILLISECONDS = 100, JITTER_SHARE = 8 };
    const bool is_regular = llabs(delay - history->echo_delay) < JITTER_MILLISECONDS + delay / JITTER_SHARE;
    if (!was_running)
        history->echoes = 0;
    else if (is_regular || !run->is_running)
        history->echoes++;
    else
        history->echoes = 1;
    history->echo_delay = delay;
}

static void say_changes(const Watch *watch, StrList changes)
{
    if (!changes.count)
        return;
    const char *first = path_local(watch->home, changes.items[0]);
    if (changes.count == 1)
        say(str_format("%s has changed", first));
    else
        say(str_format("%s and %zu more have changed", first, changes.count - 1));
}

static RoundEnd await_save(const Watch *watch, Surveyor *surveyor, const Survey *survey, Survey *rested)
{
    Job run = {0};
    if (watch->watched->run && !surveyor->interests->has_failed && !start_run(watch, &run))
        return ROUND_BROKEN;
    const int64_t start = milliseconds_now();
    Waking waking = WOKEN_BY_JOB;
    if (run.is_running)
        waking = wait_for_save(watch->signals, &run, surveyor, survey);
    const bool was_running = waking == WOKEN_BY_SAVE;
    if (waking == WOKEN_BY_JOB) {
        if (run.status)
            say(str_format("the run ended with status %d", run.status));
        say("waiting for a save");
        waking = wait_for_save(watch->signals, &run, surveyor, survey);
    }
    const int64_t delay = milliseconds_now() - start;
    if (waking == WOKEN_BY_SAVE)
        waking = wait_for_rest(watch->signals, surveyor, survey, rested);
    job_collect(&run);
    note_echo(watch->history, was_running, &run, delay);
    job_end(&run);
    if (waking == WOKEN_TO_END)
        return ROUND_LAST;
    say_changes(watch, survey_changes(survey, rested));
    return ROUND_AGAIN;
}

static RoundEnd follow_build(const Watch *watch, const Interests *interests)
{
    Surveyor surveyor = {watch->inotify, interests, .trouble = watch->inotify_error};
    const Survey survey = survey_take(&surveyor);
    warn_of_limits(watch, &surveyor);
    const Map before = notes_read(watch->signature_notes);
    Map writes = notes_read(watch->write_notes);
    const StrList missed = missed_saves(interests, &before, &survey, &writes);
    if (!notes_write(watch->write_notes, &writes) || !folder_enter(watch->home))
        return ROUND_BROKEN;
    Survey rested = survey;
    RoundEnd end = ROUND_AGAIN;
    say_changes(watch, missed);
    if (!missed.count)
        end = await_save(watch, &surveyor, &survey, &rested);
    else if (wait_for_rest(watch->signals, &surveyor, &survey, &rested) == WOKEN_TO_END)
        end = ROUND_LAST;
    return notes_write(watch->signature_notes, &rested.signatures) ? end : ROUND_BROKEN;
}

typedef struct {
    const Watch *watch;
    int64_t start; // by the clock that dates files
} Build;

static bool become_build(const void *context)
{
    const double millisecond = 1e-3;
    const Build *build = context;
    const Watch *watch = build->watch;
    const int64_t start = milliseconds_now();
    const bool ok = watch->watched->build(watch->watched->context);
    if (!ok)
        error_print();
    say(str_format("%s %.2f s", ok ? "built in" : "the build failed after",
                   (double)(milliseconds_now() - start) * millisecond));
    if (!folder_enter(watch->home) || !changed_rows_print(watch->watched, build->start, watch->kernel_notes))
        error_print();
    return ok || fail_quietly();
}

static RoundEnd play_round(const Watch *watch)
{
    const Build build = {watch, file_clock_tick()};
    const int failures = failures_listen();
    Job job = {0};
    if (failures < 0 || !job_start(&job, become_build, &build))
        return ROUND_BROKEN;
    if (wait_for_job(watch->signals, &job) == WOKEN_TO_END) {
        job_end(&job);
        return ROUND_LAST;
    }
    Interests interests = {build.start, .has_failed = job.status != 0,
                           .is_users_build = watch->watched->command.count};
    if (!gather_interests(watch, failures_read(failures), &interests))
        return ROUND_BROKEN;
    return follow_build(watch, &interests);
}

static _Noreturn void become_round(const Watch *watch, pid_t parent)
{
    // Even a watch that is killed takes its build and its run along.
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        _exit(ROUND_LAST);
    const RoundEnd end = play_round(watch);
    if (end == ROUND_BROKEN)
        error_print();
    _exit((int)end);
}

static bool play_rounds(const Watch *watch)
{
    const pid_t self = getpid();
    for (bool goes_on = true; goes_on;) {
        // Another folder may have taken the name, as after a fresh clone.
        if (!folder_enter(watch->home))
            return false;
        const pid_t round = fork();
        if (round < 0)
            return fail_system("cannot start a process");
        if (round == 0)
            become_round(watch, self);
        int status = 0;
        while (waitpid(round, &status, WNOHANG) == 0) {
            (void)poll(&(struct pollfd){watch->signals, POLLIN, 0}, 1, -1);
            if (signals_ask_for_end(watch->signals)) {
                goes_on = false;
                kill(round, SIGTERM);
            }
        }
        if (WIFSIGNALED(status))
            return fail("the watch was stopped by a signal: %s", strsignal(WTERMSIG(status)));
        if (WEXITSTATUS(status) == ROUND_BROKEN)
            return fail_quietly();
        goes_on = goes_on && WEXITSTATUS(status) == ROUND_AGAIN;
    }
    return true;
}

bool watch_stop_compilers(Layouts layouts, size_t *count)
{
    EACH (layout, layouts)
        if (file_exists(layout->build) && !(folder_enter(layout->root) && warm_stop_all(layout, count)))
            return false;
    return true;
}

static bool ask_for_warm_compilers(void)
{
    const bool is_refused = str_equal(environment_get(WARM_VARIABLE), "0");
    return ((is_refused || setenv(WARM_VARIABLE, "1", true) == 0) &&
            setenv(WARM_OWNER_VARIABLE, str_format("%d", (int)getpid()), true) == 0) ||
           fail_system("cannot set " WARM_VARIABLE);
}

static bool open_watch(const Watched *watched, Watch *watch)
{
    *watch = (Watch){watched,
                     path_cwd(),
                     .signals = signals_take_over(),
                     .signature_notes = notes_create(),
                     .write_notes = notes_create(),
                     .kernel_notes = notes_create()};
    if (watch->signals < 0 || watch->signature_notes < 0 || watch->write_notes < 0 || watch->kernel_notes < 0)
        return false;
    // One for all rounds, since closing it takes the kernel many milliseconds.
    watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->inotify < 0)
        watch->inotify_error = errno;
    watch->history = mmap(NULL, sizeof(History), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return watch->history != MAP_FAILED || fail_system("cannot make room for notes");
}

bool watch_until_stopped(const Watched *watched)
{
    Watch watch;
    if (!ask_for_warm_compilers() || !open_watch(watched, &watch))
        return false;
    const bool ok = play_rounds(&watch);
    size_t count = 0;
    return watch_stop_compilers(watched->layouts(watched->context), &count) && ok;
}
