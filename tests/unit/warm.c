// Where a warm compiler is held, and what its lease keeps.
#include "sandbox.h"

#include "run/warm/hold_points.h"
#include "run/warm/lease.h"

#define SOURCE "#include \"a.h\"\n#include <stdio.h>\nint k;\n"

// What the preprocessor makes of SOURCE.
static const char *preprocessed(const char *header, const char *body)
{
    return str_format("# 0 \"k.cu\"\n# 0 \"<built-in>\"\n# 1 \"<command-line>\" 2\n# 1 \"k.cu\"\n"
                      "# 1 \"a.h\" 1\n%s\n# 2 \"k.cu\" 2\n"
                      "# 1 \"/usr/include/stdio.h\" 1 3 4\nint puts();\n# 3 \"k.cu\" 2\n%s\n",
                      header, body);
}

static Points points_of(const char *text)
{
    return points_find(bytes_of(text));
}

static const char *place_of(const Point *point)
{
    return point ? str_format("%s:%zu", point->file, point->line) : "none";
}

static StrList places_of(Points points)
{
    StrList places = {0};
    EACH (point, points)
        ADD(&places, place_of(point));
    return places;
}

TEST(points_follow_the_markers_that_lead_into_the_users_files)
{
    const char *text = preprocessed("int a;", "int k;");
    const Points points = points_of(text);
    assert_list(places_of(points), "k.cu:1|a.h:1|k.cu:2|k.cu:3");
    assert_string_equal(text + LAST(points).offset, "int k;\n");
    assert_list(places_of(points_of("\n# 1 \"a \\\"b\\\".h\" 1\n")), "a \"b\".h:1");
}

TEST(other_directives_and_torn_markers_are_no_points)
{
    const StrList texts = LIST("", "\n#", "\n# 1 \"k.cu\"", "\n# 7 \"k.cu\"\n", "\n#pragma \"k.cu\" 1\n",
                               "\nx # 1 \"k.cu\"\n", "\n# 1 \"src//\"\n", "\n# 1\n");
    EACH (text, texts)
        assert_list(places_of(points_of(*text)), "");
}

static const char *choice_after(const char *earlier, const char *now)
{
    return place_of(points_choose(points_of(now), points_hashes(points_of(earlier)), "k.cu"));
}

TEST(the_choice_is_the_last_point_before_the_change)
{
    const char *first = preprocessed("int a;", "int k;");
    assert_string_equal(choice_after(first, preprocessed("int a;", "int j;")), "k.cu:3");
    assert_string_equal(choice_after(first, preprocessed("int b;", "int k;")), "a.h:1");
    assert_string_equal(choice_after("", first), "k.cu:3");
    assert_string_equal(choice_after("", "\n# 1 \"a.h\" 1\n"), "none");
}

TEST(the_first_changed_file_is_in_the_order_of_the_text)
{
    const Points points = points_of(preprocessed("", ""));
    assert_string_equal(points_first_changed(points, &layout, LIST("a.h", "k.cu")), "k.cu");
    assert_string_equal(points_first_changed(points, &layout, LIST("a.h")), "a.h");
    assert_null(points_first_changed(points, &layout, LIST("b.h")));
}

TEST(a_files_own_points_cover_its_text_before_them)
{
    const Points points = points_of(preprocessed("", ""));
    put("k.cu", SOURCE);
    const Points own = points_in_file(points, "k.cu");
    assert_list(places_of(own), "k.cu:1|k.cu:2|k.cu:3");
    assert_string_equal(&SOURCE[LAST(own).fixed], "int k;\n");
    put("k.cu", "#include \"a.h\"\n#include <stdio.h> // a comment\nint k;\n");
    const Points commented = points_in_file(points, "k.cu");
    assert_string_equal(commented.items[1].hash, own.items[1].hash);
    assert_string_not_equal(commented.items[2].hash, own.items[2].hash);
    assert_list(places_of(points_in_file(points, "a.h")), "");
}

TEST(a_file_that_is_included_again_has_only_its_first_points)
{
    put("a.h", "1\n2\n3\n");
    const Points points = points_of("\n# 1 \"a.h\" 1\n# 3 \"a.h\" 2\n# 1 \"a.h\" 1\n# 3 \"a.h\" 2\n");
    assert_list(places_of(points_in_file(points, "a.h")), "a.h:1|a.h:3");
}

TEST(a_lease_reads_back_with_or_without_a_server)
{
    const char *path = lease_path(&layout, "build/k.ptx", "cicc");
    assert_true(lease_write(path, &(Lease){"/run/a b", "key", "token", "point", 70, 2, 3, LIST("h1", "h2")}));
    const Lease held = lease_read(path);
    assert_list(LIST(held.folder, held.key, held.token, held.point_hash), "/run/a b|key|token|point");
    assert_string_equal(str_format("%zu %zu %zu", held.offset, held.lags, held.misses), "70 2 3");
    assert_list(held.hashes, "h1|h2");
    assert_true(lease_write(path, &(Lease){"/run", .key = "other"}));
    const Lease idle = lease_read(path);
    assert_string_equal(idle.key, "other");
    assert_null(idle.token);
}

TEST(a_missing_or_damaged_lease_is_empty)
{
    assert_null(lease_read("lease").folder);
    put("lease", "/run\nkey\ntoken\n");
    assert_null(lease_read("lease").token);
    put("lease", "run\nkey\ntoken\npoint\n0\n0\n0\n");
    assert_null(lease_read("lease").token);
}

static const char *socket_of(const Layout *where, const char *output, const char *tool)
{
    return lease_socket(where, lease_path(where, output, tool), &(Lease){.folder = "/run"});
}

TEST(each_tool_step_and_copy_of_the_build_folder_has_its_own_socket)
{
    const Layout copy = layout_for_build(".", "copy");
    const StrList sockets = LIST(socket_of(&layout, "k.ptx", "cicc"), socket_of(&layout, "k.ptx", "cudafe++"),
                                 socket_of(&layout, "j.ptx", "cicc"), socket_of(&copy, "k.ptx", "cicc"));
    assert_int_equal(list_unique(sockets).count, sockets.count);
    assert_string_equal(socket_of(&layout, "k.ptx", "cicc"), sockets.items[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_follow_the_markers_that_lead_into_the_users_files),
        cmocka_unit_test(other_directives_and_torn_markers_are_no_points),
        cmocka_unit_test(the_choice_is_the_last_point_before_the_change),
        IN_SANDBOX(the_first_changed_file_is_in_the_order_of_the_text),
        IN_SANDBOX(a_files_own_points_cover_its_text_before_them),
        IN_SANDBOX(a_file_that_is_included_again_has_only_its_first_points),
        IN_SANDBOX(a_lease_reads_back_with_or_without_a_server),
        IN_SANDBOX(a_missing_or_damaged_lease_is_empty),
        IN_SANDBOX(each_tool_step_and_copy_of_the_build_folder_has_its_own_socket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
