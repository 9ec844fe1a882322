#include "unit.h"

#include "model/toolchain/quirks.h"
#include "run/step/digest.h"

#define LIBRARY(text) "# 1 \"/usr/include/c++/12/x\" 1 3\n" text "\n# 2 \"k.cu\" 2\n"

static bool same_tokens(const char *a, const char *b)
{
    return str_equal(digest_source(bytes_of(a)).tokens, digest_source(bytes_of(b)).tokens);
}

static bool places_matter(const char *text)
{
    return digest_source(bytes_of(text)).places_matter;
}

TEST(layout_does_not_count)
{
    assert_true(
        same_tokens("# 1 \"k.cu\"\nint f(int a);", "# 1 \"k.cu\"\n\nint\n# 20 \"k.cu\"\n  f( int  a );\n"));
    assert_true(same_tokens("a;\n#if 0\nb;\n#if 1\n#else\n#endif\n#endif\nc;", "a;c;"));
    assert_true(same_tokens("x = 1'000; y", "x = 1'000;y"));
}

static const char *portable(const char *folder, const char *code)
{
    return digest_source(bytes_of(str_format("# 1 \"%s/k.cu\"\nf(\"%s/k.cu\"); %s", folder, folder, code)))
        .portable;
}

TEST(the_portable_digest_leaves_out_only_where_the_files_lie)
{
    assert_string_equal(portable("/home/a", "x;"), portable("ci", "\n x ;"));
    assert_string_not_equal(portable("a", "x;"), portable("a", "y;"));
    assert_string_not_equal(portable("a", "\"a/data\""), portable("a", "\"b/data\""));
    assert_string_not_equal(portable("a", "__builtin_LINE()"), portable("a", "\n__builtin_LINE()"));
}

TEST(all_else_does)
{
    const char *const pairs[][2] = {{"a b", "ab"},
                                    {"a + +b", "a ++b"},
                                    {"\"a b\"", "\"a  b\""},
                                    {"' '", "'  '"},
                                    {"u8 \"a\"", "u8\"a\""},
                                    {"R\"x(\" a\n\n)x\"", "R\"x(\" a\n)x\""},
                                    {"R\"(\n# 1 \"a\"\n)\"", "R\"(\n# 2 \"a\"\n)\""},
                                    {"1'0; \" a\"", "1'0; \"a\""},
                                    {"#pragma unroll\n4;", "#pragma unroll 4;\n"},
                                    {"#if 0\n#else\na\n#endif\n", "#if 0\n#else\nb\n#endif\n"},
                                    {"# 1 \"a\"\nx", "# 1 \"a\" 3\nx"},
                                    {LIBRARY("a"), LIBRARY("b")},
                                    {"# 1 \"k.cu\"\nx;\n" LIBRARY("a"), "# 1 \"k.cu\"\n" LIBRARY("a") "x;"}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        assert_false(same_tokens(pairs[i][0], pairs[i][1]));
}

TEST(a_space_counts_where_it_parts_tokens)
{
    const char *const texts[] = {"0xFE +1", "0xFE+ 1", "1e -3", "0x1p +3",  "1_p+ =2",  "1.e +3",
                                 "1 .5",    ". 5",     "1 _km", "\"a\" _s", "'a' _c",   "> >",
                                 "- >",     ". . .",   "[ [",   "< :",      "% :",      "<= >",
                                 "<< <",    "-> *",    "/ *",   "? ?=",     "a \\u00e9"};
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_false(same_tokens(texts[i], str_replace(texts[i], " ", "")));
    assert_false(same_tokens("1'0+'\"'; \" a\"", "1'0+'\"'; \"a\""));
    assert_false(same_tokens(" #pragma unroll\n4;", " #pragma unroll 4;\n"));
    assert_true(same_tokens("size + 1 - 0xFF + x", "size+1-0xFF+x"));
}

TEST(places_matter_to_clang_and_in_intermediate_code)
{
    assert_true(places_matter("# 19 \"/opt/lib/clang/14/include/__stddef_max_align_t.h\" 3\nint a;"));
    assert_true(flags_record_places(LIST("/usr/bin/clang++-14", "-c")));
    const StrList flags = LIST("--clang", "-lto", "-olto", "--emit-optix-ir", "-flto=auto", "-g",
                               "-generate-line-info", "-Wa,--noexecstack,-g", "-ftest-coverage", "@flags");
    EACH (flag, flags)
        assert_true(flags_record_places(LIST("tool", *flag)));
    assert_false(
        flags_record_places(LIST("/clang/g++", "-I/clang", "--gen_c_file_name", "-fno-lto", "-Wall")));
}

TEST(places_matter_where_they_are_really_used)
{
#define DECLARED                                                                                             \
    LIBRARY("struct source_location { static source_location current(int l = __builtin_LINE()); };\n"        \
            "void raise(int code, source_location at = source_location::current());")
    assert_false(places_matter(DECLARED "int current; void f();"));
    assert_true(places_matter(DECLARED "void f() { raise(1); }"));
    assert_true(places_matter(DECLARED "auto at = source_location::current();"));
    assert_true(places_matter("# 1 \"/usr/include/log.h\" 3\nvoid log(int line = __builtin_LINE());"));
    assert_true(places_matter(LIBRARY("void trace(int line = __builtin_LINE());") "trace();"));
    assert_true(flags_record_places(LIST("g++", "-ggdb")) && flags_record_places(LIST("--coverage")));
    assert_false(flags_record_places(LIST("g++", "-g0", "-O3", "--gnu_version=1")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout_does_not_count),
        cmocka_unit_test(the_portable_digest_leaves_out_only_where_the_files_lie),
        cmocka_unit_test(all_else_does),
        cmocka_unit_test(a_space_counts_where_it_parts_tokens),
        cmocka_unit_test(places_matter_to_clang_and_in_intermediate_code),
        cmocka_unit_test(places_matter_where_they_are_really_used)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
