#include "unit.h"

#include "base/arena.h"

#include <malloc.h>

enum { LARGE = 64 * 1024 };

TEST(an_inner_mark_leaves_the_outer_ones_memory_alone)
{
    ArenaMark *outer = arena_mark();
    const char *first = str_concat("ou", "ter");
    ArenaMark *inner = arena_mark();
    const char *second = str_concat("in", "ner");
    arena_keep(inner);
    const char *both = str_concat(first, second);
    arena_release(inner);
    arena_keep(outer);
    const char *kept = str_concat(first, both);
    arena_release(outer);
    ArenaMark *later = arena_mark();
    str_format("%200s", "over what was freed");
    arena_release(later);
    assert_string_equal(kept, "outerouterinner");
}

TEST(a_release_gives_the_memory_back)
{
    const size_t before = mallinfo2().uordblks;
    for (size_t i = 0; i < 100; i++) {
        ArenaMark *mark = arena_mark();
        arena_alloc(1);
        arena_grow(arena_alloc(LARGE), LARGE, LARGE + 1);
        arena_release(mark);
    }
    assert_true(mallinfo2().uordblks < before + LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inner_mark_leaves_the_outer_ones_memory_alone),
        cmocka_unit_test(a_release_gives_the_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
