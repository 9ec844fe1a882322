// Records, and whether the disk bears them out.
#include "sandbox.h"

#include "rules/fresh/disk.h"

#include <stdlib.h>

#define RECORD "build/record"

static Record of_every_kind(void)
{
    Record record = {"command", "key", "content", .seen = {0}};
    for (SeenKind kind = 0; kind < SEEN_KIND_COUNT; kind++)
        PUSH(&record.seen, {kind, str_format(" a name\t%d end", kind), str_format("v:%d", kind)});
    return record;
}

static void observe(Record *record, SeenKind kind, const char *name)
{
    disk_observe(&(Disk){.layout = &layout}, record, kind, name);
}

static Record record_of(SeenKind kind, const char *name)
{
    Record record = {.command = "command"};
    observe(&record, kind, name);
    return record;
}

static bool holds(const Record *record)
{
    return disk_bears_out(&(Disk){.layout = &layout}, record);
}

TEST(a_record_reads_back_as_it_was_written)
{
    const Record written = of_every_kind();
    assert_true(record_write(RECORD, &written));
    const Record read = record_read(RECORD);
    assert_list(LIST(read.command, read.key, read.content), "command|key|content");
    assert_int_equal(read.seen.count, SEEN_KIND_COUNT);
    EACH (seen, written.seen) {
        assert_list(record_names(&read, seen->kind), seen->name);
        assert_true(str_equal(record_value(&read, seen->kind, seen->name), seen->value));
    }
    assert_null(record_value(&read, SEEN_INPUT, written.seen.items[SEEN_HEADER].name));

    assert_true(record_write(RECORD, &(Record){.command = "bare"}));
    const Record bare = record_read(RECORD);
    assert_list(LIST(bare.command, bare.key, bare.content), "bare");
    assert_int_equal(bare.seen.count, 0);
}

static void assert_no_record(Bytes content)
{
    assert_true(file_write(RECORD, content));
    const Record read = record_read(RECORD);
    assert_null(read.command);
    assert_null(read.key);
    assert_false(holds(&read));
}

TEST(a_damaged_record_holds_nothing)
{
    assert_null(record_read(RECORD).command);
    const Record written = of_every_kind();
    assert_true(record_write(RECORD, &written));
    const char *whole = text_in(RECORD);
    const size_t size = strlen(whole);
    for (size_t i = 0; i < size; i++) {
        assert_no_record((Bytes){whole, i});
        // A power cut can leave zeros in the middle of a file.
        char *holed = str_copy(whole, size);
        holed[i] = '\0';
        assert_no_record((Bytes){holed, size});
    }
    const char *const changes[][2] = {{"record-1", "record-2"},
                                      {" key ", " "},
                                      {"\nheader ", "\nheading "},
                                      {"\nheader ", "\n\nheader "},
                                      {"\nheader ", "\ninput v\nheader "}};
    for (size_t i = 0; i < COUNT(changes); i++)
        assert_no_record(bytes_of(str_replace(whole, changes[i][0], changes[i][1])));
}

TEST(any_change_to_a_file_shows_whatever_its_date)
{
    const SeenKind kinds[] = {SEEN_INPUT, SEEN_HEADER, SEEN_OUTPUT};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        Record record = record_of(kinds[i], "file");
        assert_true(holds(&record));
        put("file", "one");
        assert_false(holds(&record));

        assert_true(file_set_date("file", 1000));
        tick();
        record = record_of(kinds[i], "file");
        assert_true(holds(&record));
        put("file", "two");
        assert_true(file_set_date("file", 1000));
        assert_false(holds(&record));

        record = record_of(kinds[i], "file");
        delete_file("file");
        assert_false(holds(&record));
    }
}

// The records of earlier releases hold it.
TEST(a_signature_is_four_numbers_in_hexadecimal)
{
    assert_string_equal(info_signature((FileInfo){.size = 0, .inode = 0x1f0, .modified = -1, .changed = 10}),
                        "0-1f0-ffffffffffffffff-a");
}

TEST(a_repointed_link_shows)
{
    put("v1/a.h", "same");
    put("v2/a.h", "same");
    point_link("current", "v1");
    const Record header = record_of(SEEN_HEADER, "current/a.h");
    const Record folder = record_of(SEEN_FOLDER, "current");
    assert_true(holds(&header));
    assert_true(holds(&folder));
    point_link("current", "v2");
    assert_false(holds(&header));
    assert_false(holds(&folder));
}

TEST(an_editable_file_need_only_exist)
{
    put("k.ptx", "one");
    const Record record = record_of(SEEN_EDITABLE, "k.ptx");
    put("k.ptx", "edited");
    assert_true(holds(&record));
    delete_file("k.ptx");
    assert_false(holds(&record));
}

TEST(side_files_and_notes_need_only_keep_their_size)
{
    const SeenKind kinds[] = {SEEN_SIDE_FILE, SEEN_NOTE};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        put("side", "whole");
        const Record record = record_of(kinds[i], "side");
        assert_true(file_set_date("side", 1000));
        assert_true(holds(&record));
        put("side", "who");
        assert_false(holds(&record));
    }
}

TEST(variables_and_the_place_count)
{
    setenv("CUNINJA_TEST_VARIABLE", "one", true);
    const Record variable = record_of(SEEN_VARIABLE, "CUNINJA_TEST_VARIABLE");
    assert_true(holds(&variable));
    setenv("CUNINJA_TEST_VARIABLE", "two", true);
    assert_false(holds(&variable));
    assert_true(disk_bears_out(&(Disk){&layout, .ignores_variables = true}, &variable));
    assert_true(disk_bears_out_kind(&(Disk){.layout = &layout}, &variable, SEEN_INPUT));
    assert_false(disk_bears_out_kind(&(Disk){.layout = &layout}, &variable, SEEN_VARIABLE));

    const Record place = record_of(SEEN_PLACE, ".");
    const Layout moved[] = {layout_for_build("../copy", "build"), layout_for_build(".", "other")};
    assert_true(holds(&place));
    for (size_t i = 0; i < COUNT(moved); i++)
        assert_false(disk_bears_out(&(Disk){.layout = &moved[i]}, &place));
}

TEST(a_record_falls_with_the_steps_that_it_names)
{
    const Record outer = record_of(SEEN_STEP, RECORD);
    assert_false(holds(&outer));
    const Record inner = record_of(SEEN_INPUT, "file");
    assert_true(record_write(RECORD, &inner));
    assert_true(holds(&outer));
    put("file", "new");
    assert_false(holds(&outer));
}

TEST(only_a_file_that_could_win_a_search_counts)
{
    const struct {
        const char *name;
        bool shadows;
    } cases[] = {{"util.h", true},   {"lib/util.h", true}, {"sys/time.h", true},    {"optional.h", true},
                 {"other.h", false}, {"util.hpp", false},  {"other/util.h", false}, {"lib/other.h", false}};
    put("second/lib/util.h", "");
    for (size_t i = 0; i < COUNT(cases); i++) {
        put("first/old.h", "");
        Record record = record_of(SEEN_HEADER, "second/lib/util.h");
        observe(&record, SEEN_HEADER, "/usr/include/x86_64-linux-gnu/sys/time.h");
        observe(&record, SEEN_PROBE, "optional.h");
        observe(&record, SEEN_FOLDER, "first");
        put(path_join("first", cases[i].name), "");
        if (holds(&record) == cases[i].shadows)
            assert_string_equal(cases[i].name, "judged rightly");
        folder_remove("first");
    }
}

// The search of the first folder looks into the second, before that is observed itself.
TEST(a_file_that_comes_between_two_searches_counts)
{
    put("last/lib/util.h", "");
    put("first/lib/old.h", "");
    assert_true(file_set_date("first/lib", 1));
    Disk disk = {.layout = &layout};
    Record record = record_of(SEEN_HEADER, "last/lib/util.h");
    disk_observe(&disk, &record, SEEN_FOLDER, "first");
    put("first/lib/util.h", "");
    disk_observe(&disk, &record, SEEN_FOLDER, "first/lib");
    assert_false(holds(&record));
}

TEST(installed_files_are_told_by_their_paths)
{
    assert_true(path_is_installed("/usr/include/stdio.h"));
    assert_true(path_is_installed("/opt/cuda/targets/x86_64-linux/include/cuda.h"));
    assert_false(path_is_installed("/home/user/include/a.h"));
    assert_true(path_is_installed("/usr/lib"));
    assert_true(path_is_installed("/usr/local/include/a.h"));
    assert_true(path_is_installed("/usr/local/cuda-12.9/include/cuda.h"));
    assert_true(path_is_installed("/usr/aarch64-linux-gnu/include/stdio.h"));
    assert_false(path_is_installed("/usr/src/app/include/a.h"));
    assert_false(path_is_installed("/usr/local/src/app/lib"));
    assert_false(path_is_installed("/usr/local/app/a.h"));
    assert_false(path_is_installed("/usr/local/cuda/samples/a.h"));
    assert_false(path_is_installed("/usr/local/cuda-samples/include/a.h"));
    assert_false(path_is_installed("/home/user/app-linux/include/a.h"));
    assert_false(path_is_installed("/usrdata/a.h"));
    assert_false(path_is_installed("third/sysroot/a.h"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SANDBOX(a_record_reads_back_as_it_was_written),
                                       IN_SANDBOX(a_damaged_record_holds_nothing),
                                       IN_SANDBOX(any_change_to_a_file_shows_whatever_its_date),
                                       cmocka_unit_test(a_signature_is_four_numbers_in_hexadecimal),
                                       IN_SANDBOX(a_repointed_link_shows),
                                       IN_SANDBOX(an_editable_file_need_only_exist),
                                       IN_SANDBOX(side_files_and_notes_need_only_keep_their_size),
                                       IN_SANDBOX(variables_and_the_place_count),
                                       IN_SANDBOX(a_record_falls_with_the_steps_that_it_names),
                                       IN_SANDBOX(only_a_file_that_could_win_a_search_counts),
                                       IN_SANDBOX(a_file_that_comes_between_two_searches_counts),
                                       cmocka_unit_test(installed_files_are_told_by_their_paths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
