// Kernel names for a narrow table.
#include "unit.h"

#include "base/terminal.h"
#include "formats/binary/demangle.h"

static const char gemm[] = "void lib::gemm<lib::Tile<64, lib::Pair<int, int> >, float>(float const*, int)";

TEST(a_name_loses_its_least_telling_parts_first)
{
    assert_list(short_names(LIST(gemm), 0), gemm);
    assert_list(short_names(LIST(gemm), 77), gemm);
    assert_list(short_names(LIST(gemm), 60), "lib::gemm<lib::Tile<64, lib::Pair<int, int> >, float>");
    assert_list(short_names(LIST(gemm), 40), "gemm<Tile<64, Pair<int, int>>, float>");
    assert_list(short_names(LIST(gemm), 30), "gemm<Tile<64, Pair<…>>, float>");
    assert_list(short_names(LIST(gemm), 20), "gemm<Tile<…>, float>");
    assert_list(short_names(LIST(gemm), 8), "gemm<Ti…");
}

TEST(different_names_stay_apart)
{
    const char *other = str_replace(gemm, "64", "128");
    assert_list(short_names(LIST(gemm, other, gemm), 20), "gemm…64|gemm…128|gemm…64");
    assert_list(short_names(LIST("outer::inner::f(outer::A)", "outer::inner::f(outer::B)"), 20), "f(A)|f(B)");
    assert_list(short_names(LIST("first::inner::f(int)", "second::inner::f(int)"), 12), "f…first|f…second");
}

TEST(every_width_is_kept)
{
    const StrList names = LIST(gemm, str_replace(gemm, "64", "640"), str_replace(gemm, "int)", "long)"),
                               str_replace(gemm, "const*", "const**"), "größe_größe_größe_a(int)",
                               "größe_größe_größe_b(int)", "operator>(A, A)", ")");
    for (size_t width = 1; width < 90; width++) {
        const StrList forms = short_names(names, width);
        EACH (form, forms)
            assert_in_range(text_columns(*form), 1, width);
        if (width >= 10)
            assert_int_equal(list_unique(forms).count, names.count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_name_loses_its_least_telling_parts_first),
                                       cmocka_unit_test(different_names_stay_apart),
                                       cmocka_unit_test(every_width_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
