#include "unit.h"

#include "adopt/wrapper/idle_cores.h"

#define STAT(first, second)                                                                                  \
    "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 " first "\ncpu1 " second "\ncpu2 0 0 0 500 0 0 0 0 0 0\nintr 7\n"

static Ticks of_first_two(const char *text)
{
    cpu_set_t processors;
    CPU_ZERO(&processors);
    CPU_SET(0, &processors);
    CPU_SET(1, &processors);
    return ticks_of(text, &processors);
}

TEST(only_the_allowed_processors_count)
{
    const Ticks ticks = of_first_two(STAT("1 2 3 40 5 0 0 1 1 0", "10 0 0 20 0 0 0 0 0 0"));
    assert_int_equal(ticks.idle, 65);
    assert_int_equal(ticks.total, 82);
}

TEST(a_core_is_idle_when_most_of_one_is)
{
    const Ticks start = {0};
    assert_true(core_was_idle(start, of_first_two(STAT("6 0 0 0", "1 0 0 5")), 2));
    assert_true(core_was_idle(start, of_first_two(STAT("3 0 0 3", "3 0 0 3")), 2));
    assert_false(core_was_idle(start, of_first_two(STAT("6 0 0 0", "4 0 0 2")), 2));
    assert_true(core_was_idle(start, of_first_two(""), 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_allowed_processors_count),
                                       cmocka_unit_test(a_core_is_idle_when_most_of_one_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
