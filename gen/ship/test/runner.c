#include "ship/test/runner.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/subprocess.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SKIPPED_STATUS = 77, MILLISECONDS = 1000 };

// In memory that the runner shares with the test's keeper.
typedef struct {
    const Layout *layout;
    const BuiltTarget *test;
    TestListener *listener;
    void *context;
    TestResult result;
} TestRun;

const char *test_log_path(const Layout *layout, const BuiltTarget *test)
{
    return layout_in_state(layout, str_format("tests/%s.log", test->name));
}

ProcessSpec test_process(const Layout *layout, const BuiltTarget *test)
{
    ProcessSpec spec = {list_copy(test->test), path_join(layout->root, str_or(test->folder, ".")),
                        .settings = {0}};
    const char *inherited = environment_get("PYTHONPATH");
    StrList search = {0};
    EACH (folder, test->module_folders)
        ADD(&search, path_join(layout->root, *folder));
    EACH (setting, test->environment) {
        const char *own = search.count ? str_after(*setting, "PYTHONPATH=") : NULL;
        if (own)
            inherited = *own ? own : NULL;
        else
            ADD(&spec.settings, *setting);
    }
    if (search.count)
        ADD(&spec.settings,
            str_concat("PYTHONPATH=", list_join(LIST(list_join(search, ":"), inherited), ":")));
    return spec;
}

static int become_test(void *context)
{
    const TestRun *run = context;
    const char *path = test_log_path(run->layout, run->test);
    const int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        return !fail_system("cannot write %s", path);
    const ProcessSpec spec = test_process(run->layout, run->test);
    const char *program = spec.argv.items[0];
    // Here, so that the test's own PATH finds its program.
    EACH (setting, spec.settings)
        putenv(str_duplicate(*setting));
    process_become(&(ProcessSpec){spec.argv, .folder = spec.folder});
    if (!strchr(program, '/') && file_exists(program))
        hint("write ./%s for the one in this folder", program);
    return 1;
}

static TestOutcome wait_for_test(SubprocessSet *set, const Subprocess *test, double timeout)
{
    const int64_t deadline = timeout > 0 ? milliseconds_now() + (int64_t)(timeout * MILLISECONDS) : INT64_MAX;
    while (test->is_running) {
        const int64_t left = deadline - milliseconds_now();
        if (left <= 0)
            return TEST_TIMED_OUT;
        if (subprocesses_wait(set, NO_DESCRIPTOR, left).signal)
            return TEST_NOT_RUN;
    }
    if (test->status == SKIPPED_STATUS)
        return TEST_SKIPPED;
    return test->status ? TEST_FAILED : TEST_PASSED;
}

// A process for each test, which ends the test's group even if the runner is killed.
static int keep(void *context)
{
    TestRun *run = context;
    const int64_t began = milliseconds_now();
    SubprocessSet set;
    if (!subprocesses_open(&set, HEED_EVEN_IF_IGNORED))
        return 1;
    const Subprocess *test = subprocesses_start(&set, (SubprocessSpec){become_test, run, .has_group = true});
    if (!test)
        return 1;
    const TestOutcome outcome = wait_for_test(&set, test, run->test->timeout);
    run->result = (TestResult){outcome, test->status, milliseconds_now() - began};
    subprocesses_end(&set, test, SIGTERM);
    return 0;
}

static void tell_listener(const Subprocess *keeper)
{
    const TestRun *run = keeper->context;
    run->listener(run->test, run->result, run->context);
}

bool tests_run(const Layout *layout, BuiltTargets tests, size_t jobs, TestListener *listener, void *context)
{
    if (!folder_make(layout_in_state(layout, "tests")))
        return false;
    TestRun *runs =
        mmap(NULL, tests.count * sizeof *runs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (runs == MAP_FAILED)
        return fail_system("cannot share memory with the tests");
    for (size_t i = 0; i < tests.count; i++)
        runs[i] = (TestRun){layout, &tests.items[i], listener, context, {.outcome = TEST_NOT_RUN}};
    Interruption interruption;
    const bool ok = pool_run((Pool){runs, tests.count, sizeof *runs, jobs, keep, tell_listener},
                             HEED_EVEN_IF_IGNORED, &interruption);
    return interruption.signal ? fail("the tests were interrupted") : ok;
}
