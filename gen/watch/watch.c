// A round builds, runs, and waits for a save. Each is a process of its own, so that a watch
// of many days takes no more memory than one of a minute.
#include "watch/watch.h"

#include "adopt/wrapper/toolkit_folder.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "run/warm/warm.h"
#include "watch/notes.h"
#include "watch/snapshot.h"
#include "watch/waiting.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum { ROUND_AGAIN, ROUND_BROKEN, ROUND_LAST } RoundEnd;

// In memory that all rounds share.
typedef struct {
    bool has_warned;
    // A file has changed during a build, or a run. From then on their writes are logged, which tells whose
    // the changes are.
    bool logs_builds, logs_runs;
} WatchState;

typedef struct {
    const Watched *watched;
    const char *home;
    pid_t pid;
    SubprocessSet *jobs; // of the round
    int inotify, inotify_error;
    int signature_notes, report_notes;
    WatchState *history;
} Watch;

static void say(const char *text)
{
    printf("cuninja: %s\n", text);
    fflush(stdout);
}

static void gather_watch_list(const Watch *watch, Failures failures, WatchList *watch_list)
{
    const Watched *watched = watch->watched;
    const Layouts layouts = watched_layouts(watched);
    if (watch_list->is_users_build) {
        watch_list_add_command(watch_list, watched->command);
    } else {
        const char *description = watched_description(watched);
        watch_list_add_file(watch_list, description);
        ADD(watch_list->has_failed ? &watch_list->trees : &watch_list->folders, path_folder(description));
    }
    EACH (layout, layouts)
        watch_list_add_build(watch_list, layout);
    EACH (failure, failures)
        watch_list_add_failure(watch_list, failure);
}

static void warn_of_polling(const Watch *watch, const FolderScanner *scanner)
{
    if (watch->history->has_warned || !scanner->trouble)
        return;
    warn("inotify cannot watch all folders (%s), so they are read twice a second; raise "
         "fs.inotify.max_user_%s",
         scanner->trouble == ENOSPC ? "no watch is left" : strerror(scanner->trouble),
         watch->inotify < 0 ? "instances" : "watches");
    watch->history->has_warned = true;
}

// Empties it. NULL on failure.
static const char *new_log(const Watch *watch)
{
    const char *cache = toolkit_folders_home();
    if (!cache)
        return NULL;
    const char *log = str_format("%s/watch/%d.log", path_folder(cache), (int)watch->pid);
    return file_write(log, bytes_of("")) ? log : NULL;
}

typedef struct {
    const Watch *watch;
    const Subprocess *job;
    const char *log; // for its writes, or NULL
    int64_t start;   // by the clock that dates files
} JobStart;

static bool launch(const Watch *watch, bool is_logged, ProcessBody *body, JobStart *launched)
{
    *launched = (JobStart){watch, .log = is_logged ? new_log(watch) : NULL};
    if (is_logged && !launched->log)
        return false;
    launched->start = file_clock_tick();
    launched->job = subprocesses_start(watch->jobs, (SubprocessSpec){body, launched, .has_group = true});
    return launched->job;
}

static int become_run(void *context)
{
    const JobStart *run = context;
    return (run->log && !accesses_start(run->log, LOG_WRITES)) ||
           !process_replace(LIST("/bin/sh", "-c", run->watch->watched->run));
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

// A write of the run may be seen a moment before it is logged.
static Waking wait_for_persons_save(const Watch *watch, FolderScanner *scanner, const WatchSnapshot *snapshot,
                                    WatchSnapshot *rested)
{
    for (;;) {
        const bool was_running = watch->jobs->running;
        Waking waking = wait_for_save(watch->jobs, scanner, snapshot);
        if (waking != WOKEN_BY_SAVE)
            return waking;
        watch->history->logs_runs = watch->history->logs_runs || was_running;
        waking = wait_for_rest(watch->jobs, scanner, snapshot, rested);
        if (waking != WOKEN_BY_SAVE || !scanner->run_log || snapshot_saves(scanner, snapshot, rested).count)
            return waking;
    }
}

static RoundEnd await_save(const Watch *watch, FolderScanner *scanner, const WatchSnapshot *snapshot,
                           WatchSnapshot *rested)
{
    JobStart run = {0};
    if (watch->watched->run && !scanner->watch_list->has_failed &&
        !launch(watch, watch->history->logs_runs, become_run, &run))
        return ROUND_BROKEN;
    scanner->run_log = run.log;
    scanner->run_start = run.start;
    Waking waking = WOKEN_BY_JOB;
    if (run.job)
        waking = wait_for_persons_save(watch, scanner, snapshot, rested);
    if (waking == WOKEN_BY_JOB) {
        if (run.job && run.job->status)
            say(str_format("the run ended with status %d", run.job->status));
        say("waiting for a save");
        waking = wait_for_persons_save(watch, scanner, snapshot, rested);
    }
    if (run.job)
        subprocesses_end(watch->jobs, run.job, SIGTERM);
    if (waking == WOKEN_TO_END)
        return ROUND_LAST;
    say_changes(watch, snapshot_saves(scanner, snapshot, rested));
    return ROUND_AGAIN;
}

static RoundEnd follow_build(const Watch *watch, const WatchList *watch_list, const Accesses *writes)
{
    FolderScanner scanner = {watch->inotify, watch_list, .trouble = watch->inotify_error};
    const WatchSnapshot snapshot = snapshot_take(&scanner);
    warn_of_polling(watch, &scanner);
    const Map before = notes_read(watch->signature_notes);
    const StrList missed = saves_during_build(watch_list, &before, &snapshot, writes);
    watch->history->logs_builds = watch->history->logs_builds || missed.count;
    WatchSnapshot rested = snapshot;
    RoundEnd end = ROUND_AGAIN;
    say_changes(watch, missed);
    if (!missed.count)
        end = await_save(watch, &scanner, &snapshot, &rested);
    else if (wait_for_rest(watch->jobs, &scanner, &snapshot, &rested) == WOKEN_TO_END)
        end = ROUND_LAST;
    return notes_write(watch->signature_notes, &rested.signatures) ? end : ROUND_BROKEN;
}

static bool build_at_home(const Watch *watch)
{
    FOLDER_VISIT(visit, watch->home);
    return visit.is_inside && watched_build(watch->watched);
}

static int become_build(void *context)
{
    const double millisecond = 1e-3;
    const JobStart *build = context;
    const Watch *watch = build->watch;
    const int64_t start = milliseconds_now();
    const bool ok = (!build->log || accesses_start(build->log, LOG_WRITES)) && build_at_home(watch);
    if (!ok)
        error_print();
    say(str_format("%s %.2f s", ok ? "built in" : "the build failed after",
                   (double)(milliseconds_now() - start) * millisecond));
    if (!changed_rows_print(watched_layouts(watch->watched), build->start, watch->report_notes))
        error_print();
    fail_quietly();
    return !ok;
}

static RoundEnd play_round(const Watch *watch)
{
    JobStart build;
    const int failures = failures_listen();
    // The user's own build writes files that no record knows of.
    const bool is_logged = watch->history->logs_builds || watch->watched->command.count;
    if (failures < 0 || !launch(watch, is_logged, become_build, &build))
        return ROUND_BROKEN;
    if (wait_for_job(watch->jobs) == WOKEN_TO_END) {
        subprocesses_end(watch->jobs, build.job, SIGTERM);
        return ROUND_LAST;
    }
    WatchList watch_list = {build.start, .has_failed = build.job->status != 0,
                            .is_users_build = watch->watched->command.count};
    gather_watch_list(watch, failures_read(failures), &watch_list);
    const Accesses writes = build.log ? accesses_read(build.log) : (Accesses){0};
    return follow_build(watch, &watch_list, &writes);
}

static int become_round(void *context)
{
    Watch *watch = context;
    watch->jobs = NEW(SubprocessSet);
    const RoundEnd end =
        subprocesses_open(watch->jobs, HEED_EVEN_IF_IGNORED) ? play_round(watch) : ROUND_BROKEN;
    if (end != ROUND_BROKEN)
        fail_quietly();
    return (int)end;
}

static bool play_rounds(Watch *watch)
{
    SubprocessSet rounds;
    if (!subprocesses_open(&rounds, HEED_EVEN_IF_IGNORED))
        return false;
    for (bool goes_on = true; goes_on;) {
        // Another folder may have taken the name, as after a fresh clone.
        if (!folder_enter(watch->home))
            return false;
        // Even a watch that is killed takes its build and its run along.
        const Subprocess *round =
            subprocesses_start(&rounds, (SubprocessSpec){become_round, watch, .orphan_signal = SIGTERM});
        if (!round)
            return false;
        while (wait_for_job(&rounds) == WOKEN_TO_END) {
            goes_on = false;
            if (round->is_running)
                kill(round->pid, SIGTERM);
        }
        if (round->signal && goes_on)
            return fail("the watch was stopped by a signal: %s", strsignal(round->signal));
        if (round->status == ROUND_BROKEN)
            return fail_quietly();
        goes_on = goes_on && round->status == ROUND_AGAIN;
    }
    return true;
}

bool watch_stop_compilers(Layouts layouts, size_t *count)
{
    EACH (layout, layouts) {
        if (!file_exists(layout->build))
            continue;
        FOLDER_VISIT(visit, layout->root);
        if (!visit.is_inside || !warm_stop_all(layout, count))
            return false;
    }
    return true;
}

static bool ask_for_warm_compilers(void)
{
    const bool is_refused = str_equal(environment_get(WARM_VARIABLE), "0");
    return (is_refused || environment_set(WARM_VARIABLE, "1")) &&
           environment_set(WARM_OWNER_VARIABLE, str_format("%d", (int)getpid()));
}

static bool open_watch(const Watched *watched, Watch *watch)
{
    *watch = (Watch){watched, path_cwd(), getpid(), .signature_notes = notes_create(),
                     .report_notes = notes_create()};
    if (watch->signature_notes < 0 || watch->report_notes < 0)
        return false;
    // One for all rounds, since closing it takes the kernel many milliseconds.
    watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->inotify < 0)
        watch->inotify_error = errno;
    watch->history =
        mmap(NULL, sizeof(WatchState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return watch->history != MAP_FAILED || fail_system("cannot make room for notes");
}

bool watch_until_stopped(const Watched *watched)
{
    Watch watch;
    if (!watched_check(watched) || !ask_for_warm_compilers() || !open_watch(watched, &watch))
        return false;
    const bool ok = play_rounds(&watch);
    const bool has_log = watch.history->logs_builds || watch.history->logs_runs || watched->command.count;
    const char *log = has_log ? new_log(&watch) : NULL;
    size_t count = 0;
    return (!log || file_remove(log)) && watch_stop_compilers(watched_layouts(watched), &count) && ok;
}
