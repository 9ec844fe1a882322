#include "unit.h"

#include "base/diag.h"
#include "base/terminal.h"
#include "inspect/timing/outputs.h"
#include "inspect/timing/tables.h"

static const char RECORDED[] = "cupti /x/libcupti.so\nstart /x/app\nmodule 01\n"
                               "\nkernel _Z5smallPf\n"
                               "launch 100 1100 8 (1,1,1) (32,1,1)\n"
                               "launch 100 1300 8 (1,1,1) (32,1,1)\n"
                               "launch 100 90100 8 (1,1,1) (32,1,1)\n"
                               "launch 100 7900 8 (16,16,1) (32,1,1)\n"
                               "launch 0 0 8 (1,1,1) (32,1,1)\n"
                               "launch 100 20\n"
                               "\nkernel _Z5largeILi64EEvPf\n"
                               "launch 5 300005 40 (128,1,1) (256,1,1)\n"
                               "dropped 2\nend\n";

static KernelTimes recorded_times(void)
{
    return kernel_times(recording_parse(bytes_of(RECORDED)).launches);
}

TEST(torn_and_untimed_launches_are_counted_apart)
{
    const Recording recording = recording_parse(bytes_of(RECORDED));
    assert_int_equal(recording.launches.count, 5);
    assert_int_equal(recording.untimed, 1);
    assert_int_equal(recording.dropped, 3);
}

TEST(each_grid_has_its_own_median)
{
    const KernelTimes times = recorded_times();
    times.items[0].earlier = 400000;
    assert_string_equal(
        times_table(times, kernel_times_total(times), 0),
        "launches   median    spread  change  share          grid/block  kernel\n"
        "       1   300 µs            -25.0%    75%  ██████  128/256     void large<64>(float*)\n"
        "       3  1.20 µs  ±1854.2%     new    23%  █▉      1/32        small(float*)\n"
        "       1  7.80 µs               new     2%  ▏       16x16/32    small(float*)\n");
    const StrList lines = list_split(times_table(times, kernel_times_total(times), 80), "\n");
    EACH (line, lines)
        assert_true(text_columns(*line) <= 80);
}

// Evenly between -1 and 1.
static double draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) / (double)(UINT64_MAX >> 12) - 1;
}

static SideRun run_of(double median, const char *output)
{
    SideRun run = {.output = bytes_of(output)};
    PUSH(&run.times, {.name = "k", .launches = 1});
    PUSH(&run.times.items->durations, median);
    return run;
}

// Each run is off by up to 6%.
static KernelComparison noisy_comparison(uint64_t *seed, double ratio)
{
    RunPairs pairs = {0};
    while (pairs.count < 6) {
        const SideRun compilers = run_of(1e6 * (1 + 0.03 * (draw(seed) + draw(seed))), "");
        const SideRun edited = run_of(1e6 * ratio * (1 + 0.03 * (draw(seed) + draw(seed))), "");
        PUSH(&pairs, {compilers, edited});
    }
    return kernels_compare(pairs, LIST("k")).items[0];
}

TEST(noise_is_seldom_a_change_and_a_change_is_found)
{
    uint64_t seed = 15;
    size_t false_alarms = 0;
    size_t misses = 0;
    for (size_t i = 0; i < 1000; i++) {
        if (noisy_comparison(&seed, 1).ratio.verdict != VERDICT_NOISE)
            false_alarms++;
        assert_int_equal(noisy_comparison(&seed, 0.8).ratio.verdict, VERDICT_FASTER);
        const KernelComparison doubled = noisy_comparison(&seed, 2);
        assert_int_equal(doubled.ratio.verdict, VERDICT_SLOWER);
        if (doubled.ratio.low > 2 || doubled.ratio.high < 2)
            misses++;
    }
    assert_in_range(false_alarms, 0, 25);
    assert_in_range(misses, 1, 25);
}

static Verdict steady_verdict(double compilers, double edited)
{
    RunPairs pairs = {0};
    while (pairs.count < FEWEST_PAIRS)
        PUSH(&pairs, {run_of(compilers, ""), run_of(edited, "")});
    return kernels_compare(pairs, LIST("k")).items[0].ratio.verdict;
}

TEST(a_steady_but_tiny_difference_is_noise)
{
    assert_int_equal(steady_verdict(1e6, 1.005e6), VERDICT_NOISE);
    assert_int_equal(steady_verdict(1500, 1532), VERDICT_NOISE);
    assert_int_equal(steady_verdict(1e6, 1.02e6), VERDICT_SLOWER);
}

TEST(lines_that_change_by_themselves_are_no_difference)
{
    RunPairs pairs = {0};
    PUSH(&pairs, {run_of(1, "1 ms\nsum 5\n"), run_of(1, "2 ms\nsum 5\n")});
    PUSH(&pairs, {run_of(1, "3 ms\nsum 5\n"), run_of(1, "2 ms\nsum 5\n")});
    assert_int_equal(outputs_compare(pairs).line, 0);
    assert_int_equal(outputs_compare(pairs).varying, 1);
    EACH (pair, pairs)
        pair->yours.output = bytes_of("2 ms\nsum 5\nmore");
    assert_int_equal(outputs_compare(pairs).line, 3);
    assert_null(outputs_compare(pairs).other);
    assert_string_equal(outputs_compare(pairs).yours, "more");
}

TEST(output_is_compared_as_bytes)
{
    RunPairs pairs = {0};
    PUSH(&pairs, {{.output = {"P5\0a", 4}}, {.output = {"P5\0b", 4}}});
    assert_string_equal(outputs_compare(pairs).yours, "P5\\x00b");
}

TEST(a_line_that_varies_only_with_the_edit_is_a_race_unless_it_is_a_time)
{
    RunPairs pairs = {0};
    PUSH(&pairs, {run_of(1, "took 2 ms\nold\nsum 5\n"), run_of(1, "took 1 ms\nnew\nsum 5\n")});
    PUSH(&pairs, {run_of(1, "took 2 ms\nold\nsum 5\n"), run_of(1, "took 2 ms\nnew\nsum 4\n")});
    const OutputComparison output = outputs_compare(pairs);
    assert_true(output.is_race);
    assert_int_equal(output.line, 3);
    assert_string_equal(output.yours, "sum 4");
}

static Launches launches_in(const char *text)
{
    return recording_parse(bytes_of(text)).launches;
}

TEST(the_gpu_is_busy_once_for_kernels_that_overlap)
{
    const Launches launches =
        launches_in("kernel a\nlaunch 100 400 8 (1,1,1) (1,1,1) 7 1\nlaunch 900 1000 8 (1,1,1) (1,1,1) 7 1\n"
                    "kernel b\nlaunch 200 500 8 (1,1,1) (1,1,1) 7 2\nlaunch 250 300 8 (1,1,1) (1,1,1) 8 1\n");
    const KernelTimes times = kernel_times(launches);
    assert_int_equal(kernel_times_total(times), 750);
    assert_int_equal(busy_time(launches, times), 500);
    assert_int_equal(busy_time(launches, kernel_times_filter(times, "b")), 300);
}

TEST(a_dependent_launch_is_not_charged_for_its_wait)
{
    const KernelTimes times =
        kernel_times(launches_in("kernel late\nlaunch 110 1005 8 (1,1,1) (1,1,1) 7 1\n"
                                 "kernel early\nlaunch 100 1000 8 (1,1,1) (1,1,1) 7 1\n"));
    assert_int_equal(times.items[0].total, 900);
    assert_int_equal(times.items[1].total, 5);
}

// Each word is a launch of "k": its microseconds, a slash, and its grid.
static SideRun run_with(const char *launches)
{
    Buffer text = {0};
    buffer_add(&text, "kernel k\n");
    const StrList words = list_split(launches, " ");
    EACH (word, words)
        buffer_format(&text, "launch 1 %s,1,1) (1,1,1)\n", str_replace(*word, "/", "001 8 ("));
    return (SideRun){.times = kernel_times(launches_in(buffer_text(&text)))};
}

static KernelComparisons steady_rows(const char *other, const char *yours)
{
    RunPairs pairs = {0};
    while (pairs.count < FEWEST_PAIRS)
        PUSH(&pairs, {run_with(other), run_with(yours)});
    return kernels_compare(pairs, LIST("k"));
}

TEST(launches_are_compared_in_order_and_other_shapes_by_totals)
{
    assert_float_equal(steady_rows("2/1 996/1 2/1", "2/1 1996/1 2/1").items->ratio.mean, 2, 1e-6);
    // A loop that runs for a fixed time.
    const KernelComparison more = steady_rows("40/1 400/1", "20/1 200/1 20/1 200/1").items[0];
    assert_float_equal(more.ratio.mean, 0.5, 1e-6);
    assert_int_equal(more.your_launches, 4);
    assert_string_equal(comparison_table(steady_rows("300/4 100/1", "100/8 100/1"), "pin", 0),
                        "result     pin   yours                               grid/block          kernel\n"
                        "        400 µs  200 µs  2.00x faster (2.00 to 2.00)  total       edited  k\n");
}

TEST(the_gate_weighs_all_shapes_and_takes_noise_for_no_gain)
{
    const KernelComparisons mixed = steady_rows("1000/8 10/1", "485/8 20/1");
    assert_true(kernels_check_speedup(mixed, 2));
    assert_false(kernels_check_speedup(mixed, 2.05));
    assert_non_null(strstr(error_text(), "k has a speedup of 2.00x"));
    assert_true(kernels_check_speedup(steady_rows("1000/1", "1008/1"), 1));
    assert_false(kernels_check_speedup(steady_rows("1000/1", "1030/1"), 1));
    assert_false(kernels_check_speedup(steady_rows("1000/1", "992/1"), 1.005));
    assert_false(kernels_check_speedup(steady_rows("", "5/1"), 0.5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(torn_and_untimed_launches_are_counted_apart),
        cmocka_unit_test(each_grid_has_its_own_median),
        cmocka_unit_test(noise_is_seldom_a_change_and_a_change_is_found),
        cmocka_unit_test(a_steady_but_tiny_difference_is_noise),
        cmocka_unit_test(lines_that_change_by_themselves_are_no_difference),
        cmocka_unit_test(output_is_compared_as_bytes),
        cmocka_unit_test(a_line_that_varies_only_with_the_edit_is_a_race_unless_it_is_a_time),
        cmocka_unit_test(the_gpu_is_busy_once_for_kernels_that_overlap),
        cmocka_unit_test(a_dependent_launch_is_not_charged_for_its_wait),
        cmocka_unit_test(launches_are_compared_in_order_and_other_shapes_by_totals),
        cmocka_unit_test(the_gate_weighs_all_shapes_and_takes_noise_for_no_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
