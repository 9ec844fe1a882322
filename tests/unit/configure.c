#include "unit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "model/project/configure.h"

#define TEMPLATE                                                                                             \
    "\xef\xbb\xbf#cmakedefine ON\r\n"                                                                        \
    "  #  cmakedefine\tTEXT \"@TEXT@\" // ${TEXT}\n"                                                         \
    "#cmakedefine ZERO @ZERO@\n#cmakedefine EMPTY\n#cmakedefine NO\n#cmakedefine LOST\n"                     \
    "\t# cmakedefine UNSET @UNSET@\n"                                                                        \
    "#cmakedefine01 ON\n#cmakedefine01 NO\r\n# cmakedefine01 UNSET\n#cmakedefined ON\n"                      \
    "me@example.org @ @@ @ON@@ZERO@ a@b c@ON@ \\@ON@ @EMPTY@|\n\n"                                           \
    "no line break @NESTED@"

static const char *const settings[][2] = {{"ON", "true"},    {"TEXT", "a b"}, {"ZERO", "0"},
                                          {"EMPTY", ""},     {"NO", "Off"},   {"LOST", "x-NOTFOUND"},
                                          {"NESTED", "@ON@"}};

static Map values(void)
{
    Map map = {0};
    for (size_t i = 0; i < COUNT(settings); i++)
        map_put(&map, settings[i][0], settings[i][1]);
    return map;
}

static const char *filled(const char *template)
{
    const Map map = values();
    const char *text = NULL;
    assert_true(configure_text("in", bytes_of(template), &map, false, &text));
    return text;
}

TEST(a_template_is_filled_as_cmake_fills_it)
{
    if (!program_on_path("cmake"))
        skip();
    const char *folder = folder_make_temporary();
    StrList command = LIST("cmake");
    for (size_t i = 0; i < COUNT(settings); i++)
        ADD(&command, str_format("-D%s=%s", settings[i][0], settings[i][1]));
    ADD(&command, "-P", "script");
    assert_true(file_write(path_join(folder, "in"), bytes_of(TEMPLATE)));
    assert_true(file_write(path_join(folder, "script"),
                           bytes_of("cmake_policy(VERSION 3.21)\nconfigure_file(in out)\n")));
    assert_int_equal(process_run(command, folder, OUTPUT_INHERIT).status, 0);
    assert_string_equal(filled(TEMPLATE), file_text(path_join(folder, "out")));
    folder_remove(folder);
}

TEST(a_variable_of_a_shell_stays)
{
    assert_string_equal(filled("${prefix}/${ZERO} ${x:-y} ${"), "${prefix}/0 ${x:-y} ${\n");
}

TEST(a_carriage_return_alone_ends_a_line)
{
    assert_string_equal(filled("#cmakedefine NO\r@ZERO@\r"), "/* #undef NO */\n0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_template_is_filled_as_cmake_fills_it),
                                       cmocka_unit_test(a_variable_of_a_shell_stays),
                                       cmocka_unit_test(a_carriage_return_alone_ends_a_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
