#include "ship/test/runner.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "run/watch/job.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED_STATUS = 77, MILLISECONDS = 1000, LONGEST_WAIT = 60 * MILLISECONDS };

typedef struct {
    const Layout *layout;
    const BuiltTarget *test;
} Start;

typedef struct {
    const Layout *layout;
    BuiltTargets tests;
    int signals;
    TestResult *results; // shared with the keepers
    pid_t *keepers;      // 0 where none runs
    size_t started, running;
} Runner;

const char *test_log_path(const Layout *layout, const BuiltTarget *test)
{
    return layout_in_state(layout, str_format("tests/%s.log", test->name));
}

static void set_environment(const Start *start)
{
    EACH (setting, start->test->environment)
        putenv(str_copy(*setting, strlen(*setting)));
    StrList search = {0};
    EACH (folder, start->test->module_folders)
        ADD(&search, path_join(start->layout->root, *folder));
    if (!search.count)
        return;
    ADD(&search, environment_get("PYTHONPATH"));
    setenv("PYTHONPATH", list_join(search, ":"), true);
}

static bool become_test(const void *context)
{
    const Start *start = context;
    const char *path = test_log_path(start->layout, start->test);
    const int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        return fail_system("cannot write %s", path);
    set_environment(start);
    const char *program = start->test->test.items[0];
    if (!folder_enter(start->test->folder))
        return false;
    process_replace(start->test->test);
    if (!strchr(program, '/') && file_exists(program))
        hint("write ./%s for the one in this folder", program);
    return false;
}

static void wait_for_signal(int signals, int64_t milliseconds)
{
    poll(&(struct pollfd){signals, POLLIN, 0}, 1,
         (int)(milliseconds < LONGEST_WAIT ? milliseconds : LONGEST_WAIT));
}

static TestOutcome wait_for_test(Job *job, int signals, double timeout)
{
    const int64_t deadline = timeout > 0 ? milliseconds_now() + (int64_t)(timeout * MILLISECONDS) : INT64_MAX;
    while (!signals_ask_for_end(signals)) {
        job_collect(job);
        if (!job->is_running && job->status == SKIPPED_STATUS)
            return TEST_SKIPPED;
        if (!job->is_running)
            return job->status ? TEST_FAILED : TEST_PASSED;
        const int64_t left = deadline - milliseconds_now();
        if (left <= 0)
            return TEST_TIMED_OUT;
        wait_for_signal(signals, left);
    }
    return TEST_NOT_RUN;
}

// A process for each test, which ends the test's group even if the runner is killed.
static _Noreturn void keep(const Runner *runner, size_t index, pid_t parent)
{
    const Start start = {runner->layout, &runner->tests.items[index]};
    const int64_t began = milliseconds_now();
    Job job;
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        _exit(1);
    if (!job_start(&job, become_test, &start)) {
        error_print();
        _exit(1);
    }
    const TestOutcome outcome = wait_for_test(&job, runner->signals, start.test->timeout);
    runner->results[index] = (TestResult){outcome, job.status, milliseconds_now() - began};
    job_end(&job);
    _exit(0);
}

static bool start_next(Runner *runner)
{
    const pid_t parent = getpid();
    fflush(NULL);
    const pid_t keeper = fork();
    if (keeper < 0)
        return fail_system("cannot start a process");
    if (keeper == 0)
        keep(runner, runner->started, parent);
    runner->keepers[runner->started++] = keeper;
    runner->running++;
    return true;
}

static void collect(Runner *runner, TestListener *listener, void *context)
{
    for (size_t i = 0; i < runner->started; i++) {
        if (!runner->keepers[i] || waitpid(runner->keepers[i], NULL, WNOHANG) == 0)
            continue;
        runner->keepers[i] = 0;
        runner->running--;
        listener(&runner->tests.items[i], runner->results[i], context);
    }
}

static void end_all(const Runner *runner)
{
    for (size_t i = 0; i < runner->started; i++)
        if (runner->keepers[i])
            kill(runner->keepers[i], SIGTERM);
}

bool tests_run(const Layout *layout, BuiltTargets tests, size_t jobs, TestListener *listener, void *context)
{
    Runner runner = {layout, tests, signals_take_over(), .keepers = arena_alloc(tests.count * sizeof(pid_t))};
    if (runner.signals < 0 || !folder_make(layout_in_state(layout, "tests")))
        return false;
    runner.results = mmap(NULL, tests.count * sizeof *runner.results, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (runner.results == MAP_FAILED)
        return fail_system("cannot share memory with the tests");
    bool ok = true;
    while (runner.running || (ok && runner.started < tests.count)) {
        while (ok && runner.running < jobs && runner.started < tests.count)
            ok = start_next(&runner);
        wait_for_signal(runner.signals, runner.running ? LONGEST_WAIT : 0);
        if (signals_ask_for_end(runner.signals))
            ok = fail("the tests were interrupted");
        if (!ok)
            end_all(&runner);
        collect(&runner, listener, context);
    }
    return ok;
}
