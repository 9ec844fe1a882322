// The table of the host compiler's flags.
#include "unit.h"

#include "formats/host_flags.h"

static HostFlag parsed(const char *words)
{
    const HostFlags flags = host_flags_parse(list_split(words, " "));
    assert_int_equal(flags.count, 1);
    return flags.items[0];
}

TEST(each_spelling_of_a_value_is_read)
{
    const StrList spellings = LIST("-Ia", "-I a", "--include-directory=a", "--include-directory a");
    EACH (words, spellings) {
        assert_int_equal(parsed(*words).role, HOST_INCLUDE);
        assert_string_equal(parsed(*words).value, "a");
    }
    assert_string_equal(parsed("-Wl,-z,now").value, "-z,now");
    assert_string_equal(parsed("-D -g").value, "-g");
    assert_string_equal(parsed("-I").value, "");
}

TEST(a_longer_name_is_another_flag)
{
    const StrList others = LIST("-Wall", "-Wlogical-op", "--include_file_name", "-stdlib=libc++", "-", "--");
    EACH (word, others) {
        assert_int_equal(parsed(*word).role, HOST_OTHER);
        assert_int_equal(parsed(*word).traits, 0);
    }
    assert_string_equal(parsed("-include-pch a").value, "a");
    assert_int_equal(parsed("-loadable").role, HOST_LIBRARY);
    assert_int_equal(parsed("--library-path=a").role, HOST_LIBRARY_FOLDER);
}

TEST(a_flag_has_the_traits_of_all_its_rows)
{
    assert_int_equal(parsed("-fprofile-use=p").traits,
                     HOST_UNKNOWN_INPUTS | HOST_COUNTERS | HOST_PLACES | HOST_ALSO_LINKS);
    assert_int_equal(parsed("-Wa,-g,-al=list").traits, HOST_PLACES | HOST_UNKNOWN_OUTPUTS);
    assert_int_equal(parsed("-gsplit-dwarf").traits, HOST_PLACES);
    assert_string_equal(parsed("-gsplit-dwarf").side_file, ".dwo");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_spelling_of_a_value_is_read),
                                       cmocka_unit_test(a_longer_name_is_another_flag),
                                       cmocka_unit_test(a_flag_has_the_traits_of_all_its_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
