#include "unit.h"

#include "base/terminal.h"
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
    SideRun run = {.output = output};
    PUSH(&run.times, {.name = "k", .median = median});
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
        if (noisy_comparison(&seed, 1).verdict != VERDICT_NOISE)
            false_alarms++;
        assert_int_equal(noisy_comparison(&seed, 0.8).verdict, VERDICT_FASTER);
        const KernelComparison doubled = noisy_comparison(&seed, 2);
        assert_int_equal(doubled.verdict, VERDICT_SLOWER);
        if (doubled.low > 2 || doubled.high < 2)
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
    return kernels_compare(pairs, LIST("k")).items[0].verdict;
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
        pair->edited.output = "2 ms\nsum 5\nmore";
    assert_int_equal(outputs_compare(pairs).line, 3);
    assert_null(outputs_compare(pairs).compilers);
    assert_string_equal(outputs_compare(pairs).edited, "more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(torn_and_untimed_launches_are_counted_apart),
        cmocka_unit_test(each_grid_has_its_own_median),
        cmocka_unit_test(noise_is_seldom_a_change_and_a_change_is_found),
        cmocka_unit_test(a_steady_but_tiny_difference_is_noise),
        cmocka_unit_test(lines_that_change_by_themselves_are_no_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
