// A round builds, runs, and waits for a save. Each is a process of its own, so that a watch
// of many days takes no more memory than one of a minute.
#include "watch/watch.h"

#include "adopt/wrapper/toolkit_folder.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "run/draft/drafts.h"
#include "run/warm/warm.h"
#include "watch/notes.h"
#include "watch/snapshot.h"
#include "watch/waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAIN_JOB ""
#define WHOLE_JOB "-whole"

typedef enum { ROUND_AGAIN, ROUND_BROKEN, ROUND_LAST } RoundEnd;

// In memory that all rounds share.
typedef struct {
    bool has_warned, has_logs;
    // A file has changed during a build, or a run. From then on their writes are logged, which tells whose
    // the changes are.
    bool logs_builds, logs_runs;
    size_t saves;     // a draft and its whole compile are one build, so `cuninja diff` looks behind both
    bool wants_whole; // the next build makes no drafts
} WatchState;

typedef struct {
    const Watched *watched;
    const char *home;
    pid_t pid;
    SubprocessSet *jobs; // of the round
    int inotify, inotify_error;
    int signature_notes, report_notes, draft_log;
    bool may_draft, is_ending; // in this round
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

// Empties it. NULL on failure. Jobs that run side by side have other names.
static const char *new_log(const Watch *watch, const char *job)
{
    const char *cache = toolkit_folders_home();
    if (!cache)
        return NULL;
    const char *log = str_format("%s/watch/%d%s.log", path_folder(cache), (int)watch->pid, job);
    watch->history->has_logs = true;
    return file_write(log, bytes_of("")) ? log : NULL;
}

typedef struct {
    const Watch *watch;
    const Subprocess *job;
    const char *log; // for its writes, or NULL
    int64_t start;   // by the clock that dates files
} JobStart;

// `log_name` is NULL if its writes are not logged.
static bool launch(const Watch *watch, const char *log_name, ProcessBody *body, JobStart *launched)
{
    *launched = (JobStart){watch, .log = log_name ? new_log(watch, log_name) : NULL};
    if (log_name && !launched->log)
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

static bool build_at_home(const Watch *watch)
{
    build_id_fix(str_format("%s-%zu", str_or(process_identity(watch->pid), ""), watch->history->saves));
    FOLDER_VISIT(visit, watch->home);
    return visit.is_inside && watched_build(watch->watched);
}

// It prints nothing: the build before it has shown the warnings, and a failure is repeated in the open. It
// leaves no warm compilers, which would keep its priority.
static int become_whole_build(void *context)
{
    enum { LOWEST_PRIORITY = 19 };
    const JobStart *whole = context;
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    (void)setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    return nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0 ||
           !environment_set(WARM_VARIABLE, "0") || !accesses_start(whole->log, LOG_WRITES) ||
           !build_at_home(whole->watch);
}

static void note_saves(const Watch *watch, StrList changes)
{
    if (!changes.count)
        return;
    watch->history->saves++;
    const char *first = path_local(watch->home, changes.items[0]);
    if (changes.count == 1)
        say(str_format("%s has changed", first));
    else
        say(str_format("%s and %zu more have changed", first, changes.count - 1));
}

// A write of the run may be seen a moment before it is logged.
static Waking wait_for_persons_save(const Watch *watch, FolderScanner *scanner, const WatchSnapshot *snapshot,
                                    const Subprocess *run, WatchSnapshot *rested)
{
    const bool is_logged = scanner->run_log.path || scanner->whole_log.path;
    for (;;) {
        const bool was_running = run && run->is_running;
        Waking waking = wait_for_save(watch->jobs, scanner, snapshot);
        if (waking != WOKEN_BY_SAVE)
            return waking;
        watch->history->logs_runs = watch->history->logs_runs || was_running;
        waking = wait_for_rest(watch->jobs, scanner, snapshot, rested);
        if (waking != WOKEN_BY_SAVE || !is_logged || snapshot_saves(scanner, snapshot, rested).count)
            return waking;
    }
}

// Returns whether the build and the run must be repeated.
static bool judge_whole_build(const Watch *watch, const Subprocess *whole, bool draft_has_failed)
{
    if (whole->status) {
        watch->history->wants_whole = !draft_has_failed;
        watch->history->saves++;
        return !draft_has_failed;
    }
    const StrList differing = drafts_settle(watch->draft_log);
    // A replay has given the verdict itself.
    if (differing.count || (!draft_has_failed && !watched_only_replays(watch->watched)))
        say(drafts_verdict(differing));
    return differing.count || draft_has_failed;
}

typedef struct {
    JobStart run, whole;
    bool needs_whole;
    bool whole_comes_last; // the run would have to wait for its lock
} RoundJobs;

// Gives WOKEN_BY_JOB if the whole compile calls for another round, or cannot start.
static Waking follow_jobs(const Watch *watch, FolderScanner *scanner, const WatchSnapshot *snapshot,
                          RoundJobs *jobs, WatchSnapshot *rested)
{
    const Subprocess *run = jobs->run.job;
    const Subprocess *whole = NULL;
    for (bool has_rested = false;;) {
        if (run && !run->is_running) {
            if (run->status)
                say(str_format("the run ended with status %d", run->status));
            run = NULL;
        }
        if (jobs->needs_whole && !(run && jobs->whole_comes_last)) {
            if (!launch(watch, WHOLE_JOB, become_whole_build, &jobs->whole))
                return WOKEN_BY_JOB;
            jobs->needs_whole = false;
            scanner->whole_log = (WriteLog){jobs->whole.log, jobs->whole.start};
            whole = jobs->whole.job;
        }
        if (whole && !whole->is_running) {
            if (judge_whole_build(watch, whole, scanner->watch_list->has_failed))
                return WOKEN_BY_JOB;
            whole = NULL;
        }
        if (!run && !whole && !has_rested) {
            say("waiting for a save");
            has_rested = true;
        }
        const Waking waking = wait_for_persons_save(watch, scanner, snapshot, run, rested);
        if (waking != WOKEN_BY_JOB)
            return waking;
    }
}

static RoundEnd await_save(const Watch *watch, FolderScanner *scanner, const WatchSnapshot *snapshot,
                           WatchSnapshot *rested)
{
    // The whole compile follows a failure too, which may be the draft's own.
    RoundJobs jobs = {.needs_whole = watch->may_draft && drafts_pending(watch->draft_log),
                      .whole_comes_last = watched_only_replays(watch->watched)};
    scanner->drafted = drafts_files(watch->draft_log);
    const bool logs_run = watch->history->logs_runs || (jobs.needs_whole && jobs.whole_comes_last);
    if (watch->watched->run && !scanner->watch_list->has_failed &&
        !launch(watch, logs_run ? MAIN_JOB : NULL, become_run, &jobs.run))
        return ROUND_BROKEN;
    scanner->run_log = (WriteLog){jobs.run.log, jobs.run.start};
    const Waking waking = follow_jobs(watch, scanner, snapshot, &jobs, rested);
    if (jobs.whole.job)
        subprocesses_end(watch->jobs, jobs.whole.job, SIGTERM);
    if (jobs.run.job)
        subprocesses_end(watch->jobs, jobs.run.job, SIGTERM);
    if (waking == WOKEN_TO_END)
        return ROUND_LAST;
    if (waking == WOKEN_BY_JOB && jobs.needs_whole)
        return ROUND_BROKEN;
    note_saves(watch, snapshot_saves(scanner, snapshot, rested));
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
    note_saves(watch, missed);
    if (!missed.count)
        end = await_save(watch, &scanner, &snapshot, &rested);
    else if (wait_for_rest(watch->jobs, &scanner, &snapshot, &rested) == WOKEN_TO_END)
        end = ROUND_LAST;
    return notes_write(watch->signature_notes, &rested.signatures) ? end : ROUND_BROKEN;
}

static int become_build(void *context)
{
    const double millisecond = 1e-3;
    const JobStart *build = context;
    const Watch *watch = build->watch;
    const int64_t start = milliseconds_now();
    const bool ok = (!build->log || accesses_start(build->log, LOG_WRITES)) &&
                    (!watch->may_draft || drafts_allow(watch->draft_log)) && build_at_home(watch) &&
                    (!watch->may_draft || drafts_expire(watch->draft_log));
    if (ok && !watch->may_draft)
        (void)drafts_settle(watch->draft_log);
    if (!ok)
        error_print();
    say(str_format("%s %.2f s", ok ? "built in" : "the build failed after",
                   (double)(milliseconds_now() - start) * millisecond));
    if (ok && drafts_pending(watch->draft_log))
        say("this is a draft; the whole compile follows");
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
    if (failures < 0 || !launch(watch, is_logged ? MAIN_JOB : NULL, become_build, &build))
        return ROUND_BROKEN;
    const bool is_interrupted = wait_for_job(watch->jobs) == WOKEN_TO_END;
    if (is_interrupted)
        subprocesses_end(watch->jobs, build.job, SIGTERM);
    if (build.job->status && !drafts_expire(watch->draft_log))
        return ROUND_BROKEN;
    if (is_interrupted || watch->is_ending)
        return ROUND_LAST;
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
    watch->may_draft = !watch->is_ending && !watch->history->wants_whole && watched_may_draft(watch->watched);
    watch->history->wants_whole = false;
    const RoundEnd end =
        subprocesses_open(watch->jobs, HEED_EVEN_IF_IGNORED) ? play_round(watch) : ROUND_BROKEN;
    if (end != ROUND_BROKEN)
        fail_quietly();
    return (int)end;
}

static bool play_rounds(Watch *watch, SubprocessSet *rounds)
{
    for (bool goes_on = true; goes_on;) {
        // Another folder may have taken the name, as after a fresh clone.
        if (!folder_enter(watch->home))
            return false;
        // Even a watch that is killed takes its build and its run along.
        const Subprocess *round =
            subprocesses_start(rounds, (SubprocessSpec){become_round, watch, .orphan_signal = SIGTERM});
        if (!round)
            return false;
        while (wait_for_job(rounds) == WOKEN_TO_END) {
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

static bool replace_drafts(Watch *watch, SubprocessSet *rounds)
{
    if (!drafts_pending(watch->draft_log))
        return true;
    say("the whole compile must replace the draft; another interrupt leaves that to the next build");
    watch->is_ending = true;
    return play_rounds(watch, rounds) &&
           (!drafts_pending(watch->draft_log) || fail("the outputs may still hold a draft") ||
            hint("the next build replaces it"));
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
    *watch = (Watch){watched,
                     path_cwd(),
                     getpid(),
                     .signature_notes = notes_create(),
                     .report_notes = notes_create(),
                     .draft_log = draft_log_open()};
    if (watch->signature_notes < 0 || watch->report_notes < 0 || watch->draft_log < 0)
        return false;
    // One for all rounds, since closing it takes the kernel many milliseconds.
    watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->inotify < 0)
        watch->inotify_error = errno;
    watch->history =
        mmap(NULL, sizeof(WatchState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return watch->history != MAP_FAILED || fail_system("cannot make room for notes");
}

static bool remove_logs(const Watch *watch)
{
    const char *log = watch->history->has_logs ? new_log(watch, MAIN_JOB) : NULL;
    const char *whole_log = log ? new_log(watch, WHOLE_JOB) : NULL;
    return (!log || file_remove(log)) && (!whole_log || file_remove(whole_log));
}

bool watch_until_stopped(const Watched *watched)
{
    Watch watch;
    SubprocessSet rounds;
    if (!watched_check(watched) || !ask_for_warm_compilers() || !open_watch(watched, &watch) ||
        !subprocesses_open(&rounds, HEED_EVEN_IF_IGNORED))
        return false;
    const bool ok = play_rounds(&watch, &rounds) && replace_drafts(&watch, &rounds);
    size_t count = 0;
    return remove_logs(&watch) && watch_stop_compilers(watched_layouts(watched), &count) && ok;
}
