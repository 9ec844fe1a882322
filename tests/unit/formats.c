// Depfiles, Make's command line, line markers, and single facts about PTX.
#include "unit.h"

#include "formats/depfile.h"
#include "formats/make_args.h"
#include "formats/ptx/scan.h"
#include "formats/system_headers.h"

TEST(depfiles_are_read_with_their_escapes)
{
    const char *text = "a:b.o : a\\ b.h \\\n  c$$.h d\\#.h e\\f.h g:h\\\\\\ i\nother one:\n";
    assert_string_equal(depfile_parse(text).target, "a:b.o ");
    assert_list(depfile_parse(text).paths, "a b.h|c$.h|d#.h|e\\f.h|g:h\\ i");
    assert_list(depfile_empty_rules(text), "other one");
    assert_null(depfile_parse("").target);
}

TEST(a_depfile_is_read_as_it_was_written)
{
    const char *text = depfile_text((Depfile){"k.o", LIST("k.cu", "a b$#.h")}, 1);
    assert_string_equal(text, "k.o: k.cu \\\n    a\\ b$$\\#.h\n\na\\ b$$\\#.h:\n");
    assert_list(depfile_parse(text).paths, "k.cu|a b$#.h");
}

TEST(makes_folders_and_makefiles_are_found_in_each_spelling)
{
    const char *line = "make -Ca -C b -sC c --directory=d --dir e -DCx -ff -kf g --makefile=h --debug all -C";
    const MakeArgs args = make_args_parse(list_split(line, " "));
    assert_list(args.folders, "a|b|c|d|e");
    assert_list(args.makefiles, "f|g|h");
    assert_string_equal(buffer_text(&args.switches), "sk");
}

TEST(makeflags_holds_options_and_then_variables)
{
    const MakeArgs args = make_args_inherited("Bw -j4 -Otarget --eval=a\\ -n --jobserver-auth=3,4 -- X=a -k");
    assert_string_equal(buffer_text(&args.switches), "Bw");
    assert_list(args.long_options, "--eval=a -n|--jobserver-auth=3,4");
    assert_int_equal(make_args_inherited("B=w").switches.size, 0);
}

TEST(a_line_marker_names_its_file)
{
    const LineMarker marker = line_marker_parse(bytes_of("# 3 \"3.h\" 1"));
    assert_true(bytes_are(marker.name, "\"3.h\""));
    assert_false(marker.is_system);
    assert_true(line_marker_parse(bytes_of("# 1 \"a.h\" 1 3")).is_system);
    assert_int_equal(line_marker_parse(bytes_of("#pragma message \"3\"")).name.size, 0);
}

TEST(ptx_is_scanned)
{
    const char *text = "// V13\n.version 9.0\n.target sm_90a, debug\n.entry k(\n.visible .entry\nm()\n"
                       "\t.file\t1 \"a b.cu\"\n\t.file\t2 \"c.h\", 1, 2\n";
    assert_string_equal(ptx_banner(text), "// V13");
    assert_string_equal(ptx_target(text), "sm_90a");
    assert_list(ptx_source_files(text), "a b.cu|c.h");
    assert_true(bytes_are(ptx_next_kernel(&text), "k"));
    assert_true(bytes_are(ptx_next_kernel(&text), "m"));
    assert_null(ptx_next_kernel(&text).data);
    assert_false(ptx_has_version(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depfiles_are_read_with_their_escapes),
        cmocka_unit_test(a_depfile_is_read_as_it_was_written),
        cmocka_unit_test(makes_folders_and_makefiles_are_found_in_each_spelling),
        cmocka_unit_test(makeflags_holds_options_and_then_variables),
        cmocka_unit_test(a_line_marker_names_its_file),
        cmocka_unit_test(ptx_is_scanned)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
