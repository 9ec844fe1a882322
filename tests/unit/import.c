#include "unit.h"

#include "adopt/import/trace.h"

#include <signal.h>

TEST(a_build_is_watched_though_sigchld_is_ignored)
{
    Calls calls = {0};
    signal(SIGCHLD, SIG_IGN);
    assert_true(trace_build(LIST("sh", "-c", "ar --version > /dev/null; true"), &calls));
    assert_int_equal(calls.count, 1);
    assert_list(calls.items[0].argv, "ar|--version");

    // A build that is itself a tool is let go at once, and its status must still arrive.
    signal(SIGCHLD, SIG_IGN);
    assert_false(trace_build(LIST("ar", "t", "/dev/null/none.a"), &calls));
    assert_holds(error_text(), "ar failed with status");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_build_is_watched_though_sigchld_is_ignored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
