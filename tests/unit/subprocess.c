// The set of subprocesses, its pool and its signals. Pipes order the events, so no test depends on speed.
#include "unit.h"

#include "base/subprocess.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static int exit_with(void *status)
{
    return *(int *)status;
}

static int sleep_for_ever(void *context __attribute__((unused)))
{
    return pause();
}

static Subprocess *wait_for_one(SubprocessSet *set)
{
    Subprocess *child = NULL;
    while (!(child = subprocesses_next_finished(set)))
        assert_int_equal(subprocesses_wait(set, NO_DESCRIPTOR, NO_TIMEOUT).signal, 0);
    return child;
}

static void await_byte(int reader)
{
    char byte = 0;
    assert_int_equal(read(reader, &byte, 1), 1);
}

// Closes the pipe. Its end comes once every process that could write to it is gone.
static void assert_writers_end(const int ends[2])
{
    enum { PATIENCE_MILLISECONDS = 20000 };
    char byte = 0;
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, PATIENCE_MILLISECONDS), 1);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

TEST(each_end_is_told_once_even_if_sigchld_was_ignored)
{
    SubprocessSet set;
    int status = 3;
    signal(SIGCHLD, SIG_IGN);
    assert_true(subprocesses_open(&set, HEED_UNLESS_IGNORED));
    const Subprocess *sleeper = subprocesses_start(&set, (SubprocessSpec){.body = sleep_for_ever});
    const Subprocess *quick = subprocesses_start(&set, (SubprocessSpec){exit_with, .context = &status});
    assert_ptr_equal(wait_for_one(&set), quick);
    assert_int_equal(quick->status, 3);
    assert_null(subprocesses_next_finished(&set));
    assert_int_equal(set.running, 1);
    subprocesses_end(&set, sleeper, SIGTERM);
    assert_ptr_equal(wait_for_one(&set), sleeper);
    assert_int_equal(sleeper->signal, SIGTERM);
    assert_int_equal(sleeper->status, KILLED_STATUS + SIGTERM);
    subprocesses_close(&set);
}

static int signal_that_is_read(Heed heed, int number, sighandler_t action)
{
    SubprocessSet set;
    const sighandler_t before = signal(number, action);
    assert_true(subprocesses_open(&set, heed));
    raise(number);
    const Interruption interruption = subprocesses_wait(&set, NO_DESCRIPTOR, 0);
    assert_false(interruption.is_from_terminal);
    subprocesses_close(&set);
    signal(number, before);
    return interruption.signal;
}

TEST(an_ignored_signal_counts_only_on_request_and_never_under_nohup)
{
    assert_int_equal(signal_that_is_read(HEED_UNLESS_IGNORED, SIGINT, SIG_DFL), SIGINT);
    assert_int_equal(signal_that_is_read(HEED_UNLESS_IGNORED, SIGINT, SIG_IGN), 0);
    assert_int_equal(signal_that_is_read(HEED_EVEN_IF_IGNORED, SIGINT, SIG_IGN), SIGINT);
    assert_int_equal(signal_that_is_read(HEED_EVEN_IF_IGNORED, SIGHUP, SIG_DFL), SIGHUP);
    assert_int_equal(signal_that_is_read(HEED_EVEN_IF_IGNORED, SIGHUP, SIG_IGN), 0);
}

TEST(a_group_ends_with_what_its_leader_has_left_behind)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    SubprocessSet set;
    ProcessSpec shell = {LIST("sh", "-c", "sleep 100 & echo"), .output = ends[1]};
    assert_true(subprocesses_open(&set, HEED_UNLESS_IGNORED));
    const Subprocess *leader =
        subprocesses_start(&set, (SubprocessSpec){process_become, &shell, .has_group = true});
    await_byte(ends[0]);
    assert_ptr_equal(wait_for_one(&set), leader);
    assert_int_not_equal(leader->group, 0);
    subprocesses_end(&set, leader, SIGTERM);
    assert_int_equal(leader->group, 0);
    assert_writers_end(ends);
    subprocesses_close(&set);
}

static int run_sleeper_in_front(void *writer)
{
    dup2(*(int *)writer, STDOUT_FILENO);
    const Subprocess *child = subprocess_run_in_front(LIST("sh", "-c", "echo; exec sleep 100"));
    return child ? child->signal : 1;
}

static int status_of_front_after(int number)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t front = 0;
    assert_true(process_fork(run_sleeper_in_front, &ends[1], &front));
    await_byte(ends[0]);
    kill(front, number);
    assert_writers_end(ends);
    return process_finish(front, "the front");
}

TEST(a_program_in_front_gets_the_signals_and_does_not_outlive_sigkill)
{
    assert_int_equal(status_of_front_after(SIGUSR1), SIGUSR1);
    assert_int_equal(status_of_front_after(SIGKILL), KILLED_STATUS + SIGKILL);
}

static StrList endings;

static void note_ending(const Subprocess *child)
{
    ADD(&endings, str_format("%d", child->status));
}

TEST(a_pool_runs_every_item_and_tells_of_a_failure)
{
    int statuses[] = {0, 4, 0};
    Interruption interruption;
    Pool pool = {statuses, COUNT(statuses), sizeof *statuses, 1, exit_with, note_ending};
    endings = (StrList){0};
    assert_false(pool_run(pool, HEED_UNLESS_IGNORED, &interruption));
    assert_list(endings, "0|4|0");
    assert_int_equal(interruption.signal, 0);
    pool.count = 1;
    assert_true(pool_run(pool, HEED_UNLESS_IGNORED, &interruption));
}

static int interrupt_if_asked(void *is_asked)
{
    if (*(bool *)is_asked)
        kill(getppid(), SIGUSR1);
    return pause();
}

TEST(an_interrupted_pool_ends_its_children_and_starts_no_more)
{
    bool interrupts[] = {false, true, false};
    Interruption interruption;
    const Pool pool = {interrupts, COUNT(interrupts), sizeof *interrupts, 2, interrupt_if_asked, note_ending};
    endings = (StrList){0};
    assert_false(pool_run(pool, HEED_UNLESS_IGNORED, &interruption));
    assert_int_equal(interruption.signal, SIGUSR1);
    assert_list(endings, "143|143");
}

TEST(settings_replace_the_environment_of_the_child_alone)
{
    setenv("SUBPROCESS_TEST", "old", true);
    ProcessSpec spec = {LIST("printenv", "SUBPROCESS_TEST"), .settings = LIST("SUBPROCESS_TEST=new")};
    pid_t pid = 0;
    assert_true(process_redirect(&spec, OUTPUT_CAPTURE_STDOUT) && process_spawn(&spec, &pid));
    const int status = process_finish(pid, "printenv");
    assert_string_equal(process_output(&spec, OUTPUT_CAPTURE_STDOUT, status).output, "new\n");
    assert_string_equal(getenv("SUBPROCESS_TEST"), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_end_is_told_once_even_if_sigchld_was_ignored),
        cmocka_unit_test(an_ignored_signal_counts_only_on_request_and_never_under_nohup),
        cmocka_unit_test(a_group_ends_with_what_its_leader_has_left_behind),
        cmocka_unit_test(a_program_in_front_gets_the_signals_and_does_not_outlive_sigkill),
        cmocka_unit_test(a_pool_runs_every_item_and_tells_of_a_failure),
        cmocka_unit_test(an_interrupted_pool_ends_its_children_and_starts_no_more),
        cmocka_unit_test(settings_replace_the_environment_of_the_child_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
