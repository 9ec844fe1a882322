// `cuninja test`.
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/terminal.h"
#include "cli/options.h"
#include "ship/test/junit.h"
#include "workspace/building.h"

#include <stdio.h>

typedef struct {
    const Layout *layout;
    BuiltTargets tests;
    JunitCases cases; // one for each of those
    bool shows_all_output;
    size_t passed, skipped;
    StrList failed;
} Tally;

static void print_log(Bytes log)
{
    if (!log.size)
        return;
    fwrite(log.data, 1, log.size, stdout);
    if (log.data[log.size - 1] != '\n')
        putchar('\n');
}

static void print_verdict(const char *word, const char *colour)
{
    if (terminal_has_colour())
        printf("\033[%sm%-8s\033[0m", colour, word);
    else
        printf("%-8s", word);
}

static void count_result(const BuiltTarget *test, TestResult result, void *context)
{
    Tally *tally = context;
    if (result.outcome == TEST_NOT_RUN)
        return;
    const char *cause = NULL;
    if (result.outcome == TEST_PASSED) {
        tally->passed++;
        print_verdict("passed", "32");
    } else if (result.outcome == TEST_SKIPPED) {
        tally->skipped++;
        print_verdict("skipped", "33");
    } else {
        ADD(&tally->failed, test->name);
        print_verdict("FAILED", "31");
        cause = process_ending(result.status);
    }
    if (result.outcome == TEST_TIMED_OUT)
        cause = str_format("was ended at its timeout of %g s", test->timeout);
    printf("%s (%.2f s)", test->name, (double)result.milliseconds / 1000);
    if (cause)
        printf(": it %s", cause);
    putchar('\n');
    Bytes log = {0};
    file_read(test_log_path(tally->layout, test), &log);
    tally->cases.items[test - tally->tests.items] = (JunitCase){test->name, result, cause, log};
    if (cause || tally->shows_all_output)
        print_log(log);
    fflush(stdout);
}

static bool refuse_without_tests(const Layout *layout)
{
    const BuiltTargets all = products_read(layout);
    fail("the description has no test");
    EACH (target, all)
        if (target->test.count)
            return hint("the tests of subprojects, such as \"%s\", run when named: cuninja test '*'",
                        target->name);
    return hint("give a program \"test\": true, or add a target of the type \"test\"");
}

static bool build_and_run(const Options *options, const BuildFolder *folder, Tally *tally)
{
    const BuiltTargets tests = tally->tests;
    if (!building_run(folder, options_backend_run(options, building_needs(tests))))
        return false;
    // They share a GPU.
    size_t jobs = options->jobs.is_given ? options->jobs.value : 1;
    if (!jobs)
        jobs = tests.count;
    const bool ok = tests_run(&folder->layout, tests, jobs, count_result, tally);
    const size_t missed = tests.count - tally->passed - tally->skipped - tally->failed.count;
    if (tally->failed.count && tests.count > 1)
        printf("failed: %s\n", list_join(tally->failed, ", "));
    printf("%zu passed, %zu failed, %zu skipped", tally->passed, tally->failed.count, tally->skipped);
    if (missed)
        printf(", %zu not run", missed);
    putchar('\n');
    fflush(stdout);
    return ok && ((!tally->failed.count && !missed) || fail_quietly());
}

bool command_test(const Options *options)
{
    const char *report = options->junit ? path_join(path_cwd(), options->junit) : NULL;
    BuildFolder folder;
    BuiltTargets tests = {0};
    if ((report && !junit_discard(report)) || !building_prepare(options_gen_request(options), &folder) ||
        !building_choose(&folder.layout, WANT_TEST, options->operands, &tests))
        return false;
    if (options->list) {
        EACH (test, tests)
            puts(test->name);
        return true;
    }
    if (!tests.count)
        return refuse_without_tests(&folder.layout);
    Tally tally = {&folder.layout, tests, .shows_all_output = options->verbose};
    EACH (test, tests) {
        test->test = list_copy(test->test);
        list_extend(&test->test, options->command);
        PUSH(&tally.cases, {.name = test->name});
    }
    const bool ok = build_and_run(options, &folder, &tally);
    const char *suite = path_name(folder.layout.root);
    return (!report || file_write(report, bytes_of(junit_text(suite, tally.cases)))) && ok;
}
