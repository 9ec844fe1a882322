// Running tests, each in a process group that ends with it.
#pragma once

#include "base/process.h"
#include "model/unit/products.h"

#include <stdint.h>

typedef enum { TEST_NOT_RUN, TEST_PASSED, TEST_SKIPPED, TEST_FAILED, TEST_TIMED_OUT } TestOutcome;

typedef struct {
    TestOutcome outcome;
    int status; // as a shell has it
    int64_t milliseconds;
} TestResult;

typedef void TestListener(const BuiltTarget *test, TestResult result, void *context);

// Its command, folder and variables.
ProcessSpec test_process(const Layout *layout, const BuiltTarget *test);
// Holds the output of its last run.
const char *test_log_path(const Layout *layout, const BuiltTarget *test);
// Runs at most `jobs` at once, and calls `listener` as each one ends. A signal ends those that run, and
// starts no more.
bool tests_run(const Layout *layout, BuiltTargets tests, size_t jobs, TestListener *listener, void *context);
