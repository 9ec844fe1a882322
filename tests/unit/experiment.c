// The timing experiment, on shell scripts that report launches as the recorder would.
#include "sandbox.h"

#include "inspect/timing/experiment.h"

#include <stdlib.h>

// The compiler builds the swapper, which finds nothing to swap in a shell.
static const Recorder recorder = {.toolchain.programs[PROGRAM_CC] = "cc", .library = "", .cupti.library = ""};

// `launch NAME NANOSECONDS` and `report LINE` are for `body`, whose side is $side.
static Experiment script(const char *body, size_t runs)
{
    static const char start[] =
        "report() { echo \"$1\" >> \"$CUNINJA_LAUNCHES\"; }\n"
        "launch() { report \"kernel $1\"; report \"launch 1 $((1 + $2)) 8 (1,1,1) (1,1,1)\"; }\n"
        "side=$CUNINJA_SWAP_SIDE; report 'module 1'; printf '%s ' \"$side\" >> order\n";
    return (Experiment){&recorder, LIST("sh", "-c", str_concat(start, body)), .runs = runs};
}

static Swap swap_of(const char *kernel, const char *why_not)
{
    return (Swap){kernel, bytes_of(kernel), bytes_of("old"), LIST(kernel), .why_not = why_not};
}

static bool compare(Experiment experiment, Swap first, Comparison *result)
{
    assert_int_equal(setenv("XDG_CACHE_HOME", path_join(layout.root, "../cache"), 1), 0);
    Swaps swaps = {0};
    PUSH(&swaps, first);
    PUSH(&swaps, swap_of("tuned", NULL));
    return experiment_compare(&experiment, &(SwapPlan){side_named("compiler"), swaps, .folder = layout.build},
                              result);
}

TEST(runs_are_pooled_until_one_fails)
{
    Measurement result;
    const Experiment experiment = script("launch k 500; [ $(wc -c < order) -lt 3 ]", 5);
    assert_true(experiment_measure(&experiment, OUTPUT_CAPTURE_BOTH, &result));
    assert_int_equal(result.runs, 3);
    assert_int_equal(result.times.items[0].launches, 3);
    assert_false(timed_run_check_status(&result.last));
}

TEST(dropped_records_give_no_figures)
{
    Measurement result;
    const Experiment experiment = script("launch k 500; report 'dropped 7'", 0);
    assert_false(experiment_measure(&experiment, OUTPUT_CAPTURE_BOTH, &result));
    assert_holds(error_text(), "7 launches were dropped");
}

TEST(a_contender_that_fails_gets_no_time_and_ends_no_sweep)
{
    Contender contender = {0};
    const char *output = NULL;
    const Experiment failing = script("launch k 500; echo wrong; exit 3", 0);
    assert_true(experiment_enter_contender(&failing, &contender, &output));
    assert_string_equal(contender.fault, "exited with status 3");
    assert_string_equal(output, "wrong\n");
    assert_int_equal(contender.times.count, 0);
    const Experiment refused = script("report 'refused NO'", 0);
    assert_false(experiment_enter_contender(&refused, &contender, &output));
}

TEST(a_contender_whose_launches_may_be_missing_is_not_ranked)
{
    Contender contender = {0};
    const char *output = NULL;
    const Experiment cut_short = script("report 'start app'; launch k 500", 0);
    assert_true(experiment_enter_contender(&cut_short, &contender, &output));
    assert_string_equal(contender.fault, "has launches without a time");
    contender = (Contender){0};
    const Experiment parent = script("launch k 500; report launches-kernels", 0);
    assert_true(experiment_enter_contender(&parent, &contender, &output));
    assert_non_null(contender.fault);
    contender = (Contender){0};
    const Experiment whole = script("report 'start app'; launch k 500; report end", 0);
    assert_true(experiment_enter_contender(&whole, &contender, &output));
    assert_null(contender.fault);
}

TEST(the_sides_take_turns_and_the_edit_runs_last)
{
    Comparison result;
    const char *body = "report 'swapped 1'; launch other 9000\n"
                       "if [ $side = edited ]; then launch tuned 4000; else launch tuned 8000; exit 2; fi";
    const Experiment experiment = script(body, 3);
    assert_true(compare(experiment, swap_of("absent", NULL), &result));
    assert_string_equal(text_in("order"), "edited other edited edited other other edited ");
    assert_string_equal(result.kernels.items[0].kernel.name, "tuned");
    assert_int_equal(result.kernels.items[0].ratio.verdict, VERDICT_FASTER);
    assert_int_equal(result.kernels.items[1].ratio.verdict, VERDICT_NOISE);
    assert_false(comparison_check(&experiment, side_named("compiler"), &result));
    assert_holds(error_text(), "the exit status differs");
}

TEST(no_verdict_comes_of_an_edit_that_is_in_both_runs_or_in_neither)
{
    Comparison result;
    Experiment experiment = script("report 'swapped 0'; launch tuned 4000; launch loaded 4000", 3);
    assert_false(compare(experiment, swap_of("loaded", "it has -G"), &result));
    assert_holds(error_text(), "cannot run loaded without the edits of loaded: it has -G");
    Swap library = swap_of("helper", "it is not linked");
    assert_true(compare(experiment, library, &result));
    assert_string_equal(text_in("build/0.edited"), "tuned");
    library.has_unknown_callers = true;
    assert_false(compare(experiment, library, &result));
    experiment.filter = "tuned";
    assert_true(compare(experiment, swap_of("loaded", "it has -G"), &result));

    assert_false(compare(script("report 'swapped 0'; launch tuned 4000", 3), swap_of("idle", NULL), &result));
    assert_holds(error_text(), "launches no edited kernel");
    assert_false(compare(script("launch tuned 4000", 3), swap_of("idle", NULL), &result));
    assert_holds(error_text(), "loads none of the edited code");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(runs_are_pooled_until_one_fails),
        IN_SANDBOX(dropped_records_give_no_figures),
        IN_SANDBOX(a_contender_that_fails_gets_no_time_and_ends_no_sweep),
        IN_SANDBOX(a_contender_whose_launches_may_be_missing_is_not_ranked),
        IN_SANDBOX(the_sides_take_turns_and_the_edit_runs_last),
        IN_SANDBOX(no_verdict_comes_of_an_edit_that_is_in_both_runs_or_in_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
