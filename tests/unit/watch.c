// Which changes `cuninja watch` takes for saves.
#include "sandbox.h"

#include "base/process.h"
#include "run/step/generated.h"
#include "watch/snapshot.h"

static WatchList watch_list;
static FolderScanner scanner;
static WatchSnapshot before;

static const char *log_path(void)
{
    return path_join(layout.root, "../log");
}

static void start_build(bool is_users)
{
    put("n.h", "0");
    put(log_path(), "");
    watch_list = (WatchList){file_clock_tick(), .is_users_build = is_users};
    watch_list_add_command(&watch_list, LIST("make"));
    scanner = (FolderScanner){-1, .watch_list = &watch_list};
    before = snapshot_take(&scanner);
}

static void build_does(const char *script)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(!(accesses_start(log_path(), LOG_WRITES) && process_replace(LIST("sh", "-c", script))));
    int status = 1;
    assert_true(process_wait(child, &status));
    assert_int_equal(status, 0);
    tick();
}

static const char *names_of(StrList paths)
{
    StrList names = {0};
    EACH (path, paths)
        ADD(&names, path_name(*path));
    list_sort(&names);
    return list_join(names, " ");
}

static const char *missed(void)
{
    const WatchSnapshot now = snapshot_take(&scanner);
    const Accesses writes = accesses_read(log_path());
    return names_of(saves_during_build(&watch_list, &before.signatures, &now, &writes));
}

static void record_step(SeenKind kind, const char *path)
{
    Record record = {.command = "c"};
    PUSH(&record.seen, {kind, path, file_signature(path)});
    assert_true(record_write(layout_record(&layout, "build/out"), &record));
}

TEST(the_builds_own_writes_are_no_saves)
{
    start_build(true);
    build_does("echo 1 > n.h; echo 2 >> n.h; cp n.h copy.h; sed -i s/1/3/ n.h; chmod +x n.h; touch new.c");
    assert_string_equal(missed(), "");
}

TEST(a_save_counts_before_or_after_the_builds_write_of_that_file)
{
    start_build(true);
    build_does("echo 1 > n.h");
    put("n.h", "1\n");
    assert_string_equal(missed(), "n.h");
    build_does("touch n.h");
    assert_string_equal(missed(), "n.h");
}

TEST(new_and_deleted_sources_count_and_other_files_do_not)
{
    start_build(true);
    watch_list_add_file(&watch_list, path_join(layout.root, "n.h"));
    delete_file("n.h");
    put("src/k.cu", "");
    put("src/.k.cu.swp", "");
    put("src/k.cu~", "");
    put("notes.txt", "");
    assert_string_equal(missed(), "k.cu n.h");
}

TEST(a_save_that_every_step_has_read_needs_no_further_build)
{
    start_build(false);
    put("n.h", "1");
    record_step(SEEN_HEADER, "n.h");
    watch_list_add_build(&watch_list, &layout);
    assert_string_equal(missed(), "");
    put("n.h", "2");
    watch_list = (WatchList){.start = watch_list.start};
    watch_list_add_build(&watch_list, &layout);
    assert_string_equal(missed(), "n.h");
}

TEST(a_commands_output_is_watched_also_in_the_build_folder)
{
    start_build(false);
    put("build/config.h", "0");
    put(generated_ledger(&layout, "build/config.h"), "");
    record_step(SEEN_OUTPUT, "build/config.h");
    watch_list_add_build(&watch_list, &layout);
    const WatchSnapshot built = snapshot_take(&scanner);
    put("build/config.h", "mine");
    put("build/other.h", "");
    const WatchSnapshot now = snapshot_take(&scanner);
    assert_string_equal(names_of(snapshot_changes(&built, &now)), "config.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(the_builds_own_writes_are_no_saves),
        IN_SANDBOX(a_save_counts_before_or_after_the_builds_write_of_that_file),
        IN_SANDBOX(new_and_deleted_sources_count_and_other_files_do_not),
        IN_SANDBOX(a_save_that_every_step_has_read_needs_no_further_build),
        IN_SANDBOX(a_commands_output_is_watched_also_in_the_build_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
