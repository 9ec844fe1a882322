// The results of a test run as JUnit's XML, which CI services show.
#pragma once

#include "ship/test/runner.h"

typedef struct {
    const char *name;
    TestResult result;
    const char *cause; // of a failure
    Bytes output;
} JunitCase;

typedef VEC(JunitCase) JunitCases;

// Removes the report of an earlier run, which must not outlast a failure of this one. Any other file there is
// an error: in `--junit NAME`, the report's name may have been forgotten.
bool junit_discard(const char *path);
// A test that has not run counts as an error. Well formed, whatever bytes the tests have printed.
const char *junit_text(const char *suite, JunitCases cases) NEVER_NULL;
