#include "unit.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/layout.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/template.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

TEST(paths_are_normalised)
{
    assert_string_equal(path_join("a/b", "../c/./d//e"), "a/c/d/e");
    assert_string_equal(path_join("..", "../a/.."), "../..");
    assert_string_equal(path_join("/", "../a"), "/a");
    assert_string_equal(path_join("a", ".."), ".");
    assert_string_equal(path_relative("/a/b/c", "/a/bb/d"), "../../b/c");
    assert_null(path_below("/ab", "/a"));
}

TEST(sources_get_distinct_names_below_their_target)
{
    const Layout layout = layout_for_build("/no/root", "/no/root/out");
    const char *const names[][2] = {{"src/k.cu", "src/k.cu"},       {"../../k.cu", "@up/@up/k.cu"},
                                    {"/usr/k.cu", "@abs/usr/k.cu"}, {"/no/root/out/k.cu", "@build/k.cu"},
                                    {"@up/k.cu", "@@up/k.cu"},      {"/no/root/k.cu", "k.cu"}};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_string_equal(layout_source_name(&layout, layout_path(&layout, names[i][0])), names[i][1]);
    assert_string_equal(layout_path(&layout, "-o.cu"), "./-o.cu");
}

TEST(a_real_shell_reads_quoted_words_back)
{
    static const char alphabet[] = "a '\"\\$`#*;&|<>()~=\t\xc3\xa9";
    uint32_t seed = 1;
    StrList words = {0};
    for (size_t i = 0; i < 200; i++) {
        Buffer word = {0};
        for (size_t j = 0; j <= i % 7; j++) {
            seed = seed * 1103515245U + 12345U;
            buffer_add_char(&word, alphabet[(seed >> 16) % (sizeof alphabet - 1)]);
        }
        ADD(&words, buffer_text(&word));
    }
    const char *line = str_concat("printf '%s\\n' ", shell_join(words));
    assert_true(list_equal(
        list_split(process_run(LIST("sh", "-c", line), NULL, OUTPUT_CAPTURE_STDOUT).output, "\n"), words));
}

TEST(what_takes_a_shell_is_not_guessed)
{
    Map variables = {0};
    map_put(&variables, "HOME", "/a b");
    StrList words = {0};
    assert_true(shell_split("\"$HOME/x\" -D\"A=\\\"\\$b\\\"\" 'c d'", &variables, &words));
    assert_list(words, "/a b/x|-DA=\"$b\"|c d");
    const StrList lines = LIST("a `b`", "a $OTHER", "a > b", "a \"b");
    EACH (line, lines)
        assert_false(shell_split(*line, &variables, &words));
}

TEST(template_values_stay_text)
{
    assert_string_equal(template_fill("{{a}}-{{b}}", LIST("a", "{{b}}", "b", "2")), "{{b}}-2");
}

TEST(an_error_quotes_its_line)
{
    (fail)("no");
    fail_place((Place){"f", bytes_of("one\n\t\xc3\xa9 two\n"), 8});
    hint("yes");
    assert_string_equal(error_text(), "f:2:4: error: no\n    2 | \t\xc3\xa9 two\n      | \t  ^\nhint: yes\n");
}

TEST(a_status_survives_an_ignored_sigchld)
{
    signal(SIGCHLD, SIG_IGN);
    assert_int_equal(process_run(LIST("sh", "-c", "exit 3"), NULL, OUTPUT_INHERIT).status, 3);
    signal(SIGCHLD, SIG_IGN);
    const char *line =
        process_run(LIST("grep", "SigIgn:", "/proc/self/status"), NULL, OUTPUT_CAPTURE_STDOUT).output;
    assert_holds(line, "SigIgn:");
    assert_false(strtoull(line + strlen("SigIgn:"), NULL, 16) & (1U << (SIGCHLD - 1)));
}

static void do_nothing(int number)
{
    (void)number;
}

TEST(a_wait_outlasts_a_signal_and_reports_a_lost_child)
{
    const pid_t child = fork();
    if (child == 0) {
        usleep(50000);
        _exit(5);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
    int status = 0;
    assert_true(process_wait(child, &status));
    assert_int_equal(process_exit_status(status), 5);
    assert_false(process_wait(child, &status));
    assert_holds(error_text(), "cannot wait for process");
}

static const char *folder_during_visit(const char *path)
{
    FOLDER_VISIT(visit, path);
    const char *folder = visit.is_inside ? path_cwd() : error_text();
    assert_true(folder_enter("/dev"));
    return folder;
}

TEST(a_visit_comes_back_from_wherever_it_ends)
{
    const char *start = path_cwd();
    assert_string_equal(folder_during_visit("/"), "/");
    assert_string_equal(path_cwd(), start);
    assert_holds(folder_during_visit("/dev/null"), "cannot enter /dev/null");
    assert_string_equal(path_cwd(), start);
}

TEST(a_mapped_file_ends_in_a_nul_whatever_its_size)
{
    const char *folder = folder_make_temporary();
    const size_t page = (size_t)getpagesize();
    const size_t sizes[] = {0, 1, page - 1, page, 2 * page};
    Bytes content = bytes_of("unread");
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const char *path = str_format("%s/%zu", folder, i);
        const char *text = str_format("%*s", (int)sizes[i], "");
        assert_true(file_write(path, bytes_of(text)) && file_map(path, &content));
        assert_int_equal(content.size, sizes[i]);
        assert_string_equal(content.data, text);
    }
    assert_false(file_map(folder, &content));
    folder_remove(folder);
    assert_false(file_map(folder, &content));
}

TEST(an_index_narrows_a_pattern_down_and_loses_no_match)
{
    GlobIndex index = {.names =
                           LIST("b.cu", "ab.cu", "a.c", "a/b.cu", "[a]", "c", "\xc3\xa9.cu", "a\xc3\xa9")};
    assert_list(glob_candidates(&index, "ab*"), "ab.cu");
    assert_list(glob_candidates(&index, "*.c"), "a.c");
    ADD(&index.names, "abc");
    assert_list(glob_candidates(&index, "ab*"), "ab.cu|abc");
    const StrList patterns =
        LIST("*", "**/b.cu", "a/**", "[a]", "[ab].c*", "?", "*c", "*.cu", "\xc3*", "*\xa9");
    EACH (pattern, patterns)
        EACH (name, index.names)
            if (glob_matches(*pattern, *name))
                assert_true(list_has(glob_candidates(&index, *pattern), *name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(paths_are_normalised),
                                       cmocka_unit_test(sources_get_distinct_names_below_their_target),
                                       cmocka_unit_test(a_real_shell_reads_quoted_words_back),
                                       cmocka_unit_test(what_takes_a_shell_is_not_guessed),
                                       cmocka_unit_test(template_values_stay_text),
                                       cmocka_unit_test(an_error_quotes_its_line),
                                       cmocka_unit_test(a_status_survives_an_ignored_sigchld),
                                       cmocka_unit_test(a_wait_outlasts_a_signal_and_reports_a_lost_child),
                                       cmocka_unit_test(a_visit_comes_back_from_wherever_it_ends),
                                       cmocka_unit_test(a_mapped_file_ends_in_a_nul_whatever_its_size),
                                       cmocka_unit_test(an_index_narrows_a_pattern_down_and_loses_no_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
