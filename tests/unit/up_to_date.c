// The tracker and the verdict, with the test in the part of the tool.
#include "sandbox.h"

#include "formats/depfile.h"
#include "rules/fresh/audit.h"
#include "rules/fresh/up_to_date.h"

#include <stdlib.h>

#define OUTPUT "build/k.o"
#define OTHER "build/other.o"
#define COMMAND "command"
#define VARIABLE "CUNINJA_TEST_VARIABLE"

static const char *stamp(void)
{
    return layout_step_file(&layout, OUTPUT, STAMP_EXTENSION);
}

static const char *depfile(void)
{
    return layout_step_file(&layout, OUTPUT, DEPFILE_EXTENSION);
}

static bool is_stale(void)
{
    return must_run(&layout, layout_record(&layout, OUTPUT), COMMAND);
}

static void begin_try(Tracker *tracker, const char *arguments)
{
    assert_true(tracker_start(tracker));
    tracker_add(tracker, SEEN_OUTPUT, LIST(OUTPUT));
    tracker_add(tracker, SEEN_VARIABLE, LIST(VARIABLE));
    tracker_will_read(tracker, LIST("src/k.cu"));
    tracker_will_run(tracker, list_split(str_concat("cc -o " OUTPUT " ", arguments), " "), LIST(OUTPUT));
}

static Tracker begin(const char *arguments)
{
    Tracker tracker = tracker_open(&layout, layout_record(&layout, OUTPUT));
    begin_try(&tracker, arguments);
    return tracker;
}

static void conclude(Tracker *tracker, const Backend *backend)
{
    assert_null(tracker_finish(tracker));
    assert_true(step_conclude(tracker, OUTPUT, backend, COMMAND));
    tick();
}

static void build(const Backend *backend, const char *arguments, const char *header)
{
    assert_true(stamp_revoke(&layout, OUTPUT));
    Tracker tracker = begin(arguments);
    put(OUTPUT, "object");
    tracker_add_headers(&tracker, LIST(header));
    conclude(&tracker, backend);
    assert_false(is_stale());
}

static void list_steps(const char *command)
{
    put(layout_in_state(&layout, STEPS_LIST),
        str_format("%s %s default\n%s " COMMAND " other\n", layout_step_id(&layout, OUTPUT), command,
                   layout_step_id(&layout, OTHER)));
}

static int make_project(void **state)
{
    if (sandbox_enter(state))
        return 1;
    unsetenv(VARIABLE);
    unsetenv("CPATH");
    put("src/k.cu", "source");
    put("second/lib/a.h", "header");
    list_steps(COMMAND);
    return 0;
}

static void assert_changed(Tracker *tracker, const char *path)
{
    assert_string_equal(str_or(tracker_finish(tracker), "nothing"), path);
}

TEST(a_step_runs_when_anything_that_it_saw_has_changed)
{
    put("flags", "-O2");
    put("libs/libx.a", "archive");
    assert_true(is_stale());
    const StrList files = LIST("src/k.cu", "second/lib/a.h", "flags", "libs/libx.a", OUTPUT);
    EACH (file, files) {
        build(NULL, "@flags -Llibs -lx", "second/lib/a.h");
        put(*file, "changed");
        assert_true(is_stale());
    }
    build(NULL, "", NULL);
    assert_true(must_run(&layout, layout_record(&layout, OUTPUT), "another"));
    setenv(VARIABLE, "set", true);
    assert_true(is_stale());
    build(NULL, "", NULL);
    const Layout moved = layout_for_build("../copy", "../copy/build");
    assert_true(must_run(&moved, layout_record(&layout, OUTPUT), COMMAND));
}

// What such headers probe for is remembered from step to step, and such folders are searched by their names.
TEST(a_step_runs_when_a_search_of_installed_folders_would_end_elsewhere)
{
    const char *header = path_join(layout.root, "sysroot/include/lib/a.h");
    const char *flags = str_format("-I%s/sysroot/first -I%s/sysroot/include", layout.root, layout.root);
    put("sysroot/first/lib/old.h", "");
    const StrList names = LIST("lib/one.h", "lib/two.h");
    EACH (name, names) {
        put(header, str_format("#if __has_include(<%s>) || __has_include(\"other.h\")", *name));
        build(NULL, flags, header);
        build(NULL, flags, header);
        put("sysroot/first/lib/unrelated.h", "");
        assert_false(is_stale());
        put(path_join("sysroot/first", *name), "");
        assert_true(is_stale());
    }
    build(NULL, flags, header);
    put("sysroot/first/lib/a.h", "");
    assert_true(is_stale());
}

TEST(a_step_runs_when_a_search_would_end_elsewhere)
{
    put("first/lib/old.h", "");
    put("second/lib/a.h", "#if __has_include(<maybe.h>)");
    put("libs/libx.a", "archive");
    setenv("CPATH", "listed", true);
    const StrList winners = LIST("src/lib/a.h", "first/lib/a.h", "absent/lib/a.h", "listed/lib/a.h",
                                 "first/maybe.h", "libs/libx.so");
    EACH (winner, winners) {
        build(NULL, "-Iabsent -Ifirst -Isecond -Llibs -lx", "second/lib/a.h");
        put("first/lib/unrelated.h", "");
        put("src/notes.txt", "");
        assert_false(is_stale());
        put(*winner, "");
        assert_true(is_stale());
        const Tracker next = tracker_open(&layout, layout_record(&layout, OUTPUT));
        assert_false(tracker_searches_hold(&next));
    }
}

TEST(a_change_during_the_run_is_seen)
{
    Tracker tracker = begin("");
    assert_false(tracker_saw_change(&tracker, "src/k.cu"));
    put("src/k.cu", "SOURCE");
    assert_true(tracker_saw_change(&tracker, "src/k.cu"));
    assert_changed(&tracker, "src/k.cu");

    // A header's name is not known until the compiler has read it.
    tracker = begin("");
    put("second/lib/a.h", "HEADER");
    assert_true(file_set_date("second/lib/a.h", 1000));
    tick();
    tracker_add_headers(&tracker, LIST("second/lib/a.h"));
    assert_changed(&tracker, "second/lib/a.h");
    begin_try(&tracker, "");
    tracker_add_headers(&tracker, LIST("second/lib/a.h"));
    assert_changed(&tracker, "nothing");

    tracker = begin("");
    tracker_add_headers(&tracker, LIST("deleted.h"));
    assert_changed(&tracker, "deleted.h");

    tracker = begin("-Ifirst -Isecond");
    put("first/lib/a.h", "late");
    tracker_add_headers(&tracker, LIST("second/lib/a.h"));
    assert_changed(&tracker, "first/lib/a.h");
}

TEST(changes_within_one_tick_of_the_clock_are_told_apart)
{
    for (size_t i = 0; i < 20; i++) {
        assert_true(file_write("src/k.cu", bytes_of("before")));
        Tracker tracker = begin("");
        assert_true(file_write("src/k.cu", bytes_of("after!")));
        assert_changed(&tracker, "src/k.cu");
    }
}

TEST(a_file_that_the_tool_writes_in_each_try_is_no_input)
{
    put("report", "0");
    Tracker tracker = begin("--report=report");
    put("report", "1");
    assert_changed(&tracker, "report");
    begin_try(&tracker, "--report=report");
    put("report", "2");
    conclude(&tracker, NULL);
    put("report", "3");
    assert_false(is_stale());
}

static const char *key_of(const char *arguments, const char *part)
{
    const Tracker tracker = begin(arguments);
    return tracker_key(&tracker, LIST(part), LIST("src/k.cu"));
}

TEST(a_key_holds_contents_and_no_dates)
{
    StrList keys = LIST(key_of("", "a"));
    put("src/k.cu", "source");
    assert_string_equal(key_of("", "a"), keys.items[0]);
    ADD(&keys, key_of("", "b"));
    ADD(&keys, key_of("-march=native", "a"));
    put("src/k.cu", "other");
    ADD(&keys, key_of("", "a"));
    setenv(VARIABLE, "set", true);
    ADD(&keys, key_of("", "a"));
    Tracker moved = begin("");
    moved.layout = &(Layout){.root = "/elsewhere"};
    ADD(&keys, tracker_key(&moved, LIST("a"), LIST("src/k.cu")));
    assert_int_equal(list_unique(keys).count, 6);
}

// Runs a step that has a key, and says whether its tool was spared.
static bool skips(const char *arguments, const char *key)
{
    Tracker tracker = begin(arguments);
    const bool skipped = tracker_can_skip(&tracker, key);
    if (!skipped) {
        put(OUTPUT, "object");
        put("build/k.dwo", "side file");
    }
    tracker_add(&tracker, SEEN_SIDE_FILE, LIST("build/k.dwo"));
    conclude(&tracker, NULL);
    return skipped;
}

TEST(a_tool_is_skipped_only_with_the_same_key_and_intact_results)
{
    assert_false(skips("", "one"));
    assert_true(skips("", "one"));
    put(OUTPUT, "object");
    assert_true(skips("", "one"));
    assert_false(skips("", "two"));
    assert_false(skips("-fplugin=p.so", "two"));
    const StrList results = LIST(OUTPUT, "build/k.dwo", layout_record(&layout, OUTPUT));
    EACH (result, results) {
        assert_true(skips("", "two"));
        put(*result, "cut");
        assert_false(skips("", "two"));
        delete_file(*result);
        assert_false(skips("", "two"));
    }
    Tracker tracker = begin("");
    tracker_add(&tracker, SEEN_OUTPUT, LIST("build/further"));
    assert_false(tracker_can_skip(&tracker, "two"));
}

TEST(ninja_hears_of_the_stamp_and_of_what_was_read)
{
    build(backend_named("ninja"), "", "second/lib/a.h");
    assert_string_equal(text_in(stamp()), COMMAND);
    const char *step = layout_from_build(&layout, layout_step_file(&layout, OUTPUT, ""));
    assert_list(depfile_parse(text_in(depfile())).paths,
                str_format("%s.stamp|../second/lib/a.h|../src/k.cu", step));
    // Were it newer than the output, the step would never settle.
    assert_true(file_info(stamp()).modified < file_info(OUTPUT).modified);
}

TEST(a_name_that_no_depfile_can_hold_is_watched_through_a_link)
{
    put("odd#$.h", "odd");
    build(backend_named("ninja"), "", "odd#$.h");
    const StrList words = list_split(text_in(depfile()), " \\\n");
    assert_int_equal(words.count, 4);
    assert_holds(words.items[2], ".cuninja/links/");
    assert_string_equal(text_in(path_join("build", words.items[2])), "odd");
}

// The second audit goes by the first one's cache.
static bool keeps_stamp(bool ignores_variables)
{
    for (size_t i = 0; i < 2; i++) {
        AuditResult result;
        const bool had_stamp = file_exists(stamp());
        assert_true(audit(&layout, ignores_variables, &result));
        assert_int_equal(result.is_settled, file_exists(stamp()));
        assert_int_equal(result.has_revoked, had_stamp && !file_exists(stamp()));
    }
    return file_exists(stamp());
}

TEST(an_audit_revokes_the_stamps_of_stale_steps)
{
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        const StrList files = LIST("second/lib/a.h", OUTPUT, layout_record(&layout, OUTPUT));
        EACH (file, files) {
            build(&backends[i], "", "second/lib/a.h");
            assert_true(keeps_stamp(false));
            put(*file, "older");
            assert_true(file_set_date(*file, 1000));
            tick();
            assert_false(keeps_stamp(false));
        }
        build(&backends[i], "", NULL);
        setenv(VARIABLE, str_format("%zu", i), true);
        assert_true(keeps_stamp(true));
        assert_false(keeps_stamp(false));

        build(&backends[i], "", NULL);
        assert_true(keeps_stamp(false));
        list_steps("another");
        assert_false(keeps_stamp(false));
        list_steps(COMMAND);
    }
}

TEST(an_audit_spares_the_other_steps)
{
    const char *other = OTHER;
    Tracker tracker = tracker_open(&layout, layout_record(&layout, other));
    assert_true(tracker_start(&tracker));
    tracker_will_read(&tracker, LIST("second/lib/a.h"));
    assert_null(tracker_finish(&tracker));
    assert_true(step_conclude(&tracker, other, backend_named("make"), COMMAND));
    build(backend_named("make"), "", NULL);
    put("src/k.cu", "changed");
    assert_false(keeps_stamp(false));
    assert_true(file_exists(layout_step_file(&layout, other, STAMP_EXTENSION)));

    assert_true(audit_forget_unlisted(&layout));
    assert_true(file_exists(layout_step_file(&layout, other, STAMP_EXTENSION)));
    put(layout_in_state(&layout, STEPS_LIST), "");
    assert_true(audit_forget_unlisted(&layout));
    assert_false(file_exists(layout_step_file(&layout, other, STAMP_EXTENSION)));
    assert_false(file_exists(layout_step_file(&layout, other, DEPFILE_EXTENSION)));
}

TEST(make_never_reads_a_depfile_that_is_cut_short)
{
    const char *installed = path_join(layout.root, "../sysroot/a.h");
    put(installed, "");
    build(backend_named("make"), "", installed);
    assert_holds(text_in(depfile()), ".stamp: $(cuninja_b)../src/k.cu\n");
    put("src/k.cu", "changed");
    assert_false(keeps_stamp(false));
    assert_true(file_exists(depfile()));

    build(backend_named("make"), "", NULL);
    put(depfile(), "$(cunin");
    assert_false(keeps_stamp(false));
    assert_false(file_exists(depfile()));
}

TEST(the_cache_hides_no_file_that_would_win_a_search)
{
    put("first/old.h", "");
    build(backend_named("ninja"), "-Ifirst -Isecond", "second/lib/a.h");
    assert_true(keeps_stamp(false));
    // The record knows neither this folder, nor the link's target.
    put("first/lib/unrelated.h", "");
    assert_true(keeps_stamp(false));
    point_link("first/lib/a.h", "../../later/a.h");
    put("later/unrelated.h", "");
    assert_true(keeps_stamp(false));
    put("later/a.h", "");
    assert_false(keeps_stamp(false));
}

TEST(a_damaged_cache_hides_nothing)
{
    const char *path = layout_in_state(&layout, "steps/audit-cache");
    for (size_t eighths = 0; eighths < 8; eighths++) {
        build(backend_named("ninja"), "", "second/lib/a.h");
        assert_true(keeps_stamp(false));
        Bytes cache;
        assert_true(file_read(path, &cache));
        assert_true(file_write(path, (Bytes){cache.data, cache.size * eighths / 8}));
        put("second/lib/a.h", "changed");
        assert_false(keeps_stamp(false));
    }
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, make_project, sandbox_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_PROJECT(a_step_runs_when_anything_that_it_saw_has_changed),
        IN_PROJECT(a_step_runs_when_a_search_of_installed_folders_would_end_elsewhere),
        IN_PROJECT(a_step_runs_when_a_search_would_end_elsewhere),
        IN_PROJECT(a_change_during_the_run_is_seen),
        IN_PROJECT(changes_within_one_tick_of_the_clock_are_told_apart),
        IN_PROJECT(a_file_that_the_tool_writes_in_each_try_is_no_input),
        IN_PROJECT(a_key_holds_contents_and_no_dates),
        IN_PROJECT(a_tool_is_skipped_only_with_the_same_key_and_intact_results),
        IN_PROJECT(ninja_hears_of_the_stamp_and_of_what_was_read),
        IN_PROJECT(a_name_that_no_depfile_can_hold_is_watched_through_a_link),
        IN_PROJECT(an_audit_revokes_the_stamps_of_stale_steps),
        IN_PROJECT(an_audit_spares_the_other_steps),
        IN_PROJECT(make_never_reads_a_depfile_that_is_cut_short),
        IN_PROJECT(the_cache_hides_no_file_that_would_win_a_search),
        IN_PROJECT(a_damaged_cache_hides_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
