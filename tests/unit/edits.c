// The guard and its store, with the test in the parts of cicc and of the user.
#include "sandbox.h"

#include "edits/commands/settle.h"
#include "edits/guard/copies.h"
#include "edits/guard/guard.h"
#include "edits/guard/in_use.h"
#include "model/unit/manifest.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/wait.h>

#define PTX "build/app.dir/k.cu.dir/k.compute_90.ptx"
#define PIN "ptx/k.cu.pins/first.compute_90.00000000.ptx"
#define PIN_1 "ptx/app/k.cu/compute_90.ptx"

// Two kernels, each with a value of its own.
static const char *code(int first, int second)
{
    return str_format(".version 8.0\n.target sm_90\n"
                      ".weak .entry first(.param .u64 p)\n{\nmov %%a, %d;\n}\n"
                      ".entry second()\n{\nmov %%a, %d;\n}\n",
                      first, second);
}

static Unit unit_for(const char *source, const char *ptx)
{
    Unit unit = {"app",
                 "executable",
                 source,
                 .object = path_with_extension(ptx, ".o"),
                 .module_id = "_id",
                 .pin_folder = path_folder(PIN_1),
                 .flags = "[]",
                 .options = "{}",
                 .use_pins = true};
    PUSH(&unit.ptx, {FILE_EDITABLE_PTX, "compute_90", ptx});
    return unit;
}

static void declare(const char *manifest, Unit unit)
{
    assert_true(manifest_write(&layout, manifest, (Units){&unit, 1, 1}));
}

static GuardResult result;

static bool passes(const char *compiled)
{
    put(compiled_ptx_path(PTX), compiled);
    return guard(&layout, PTX, (GuardOptions){.has_pin = file_exists(PIN) || file_exists(PIN_1)}, &result);
}

static void assert_built(const char *compiled, const char *expected)
{
    if (!passes(compiled))
        assert_string_equal(error_text(), "");
    assert_string_equal(text_in(PTX), expected);
}

static void assert_refused(const char *compiled, const char *message)
{
    const char *before = text_in(PTX);
    assert_false(passes(compiled));
    assert_holds(error_text(), message);
    assert_string_equal(text_in(PTX), before);
}

static const char *kept(const char *extension)
{
    return layout_in_state(&layout, str_format("edits/%s%s", layout_step_id(&layout, PTX), extension));
}

static bool is_in_use(void)
{
    return file_exists(in_use_path(&layout, PTX));
}

static int make_project(void **state)
{
    if (sandbox_enter(state))
        return 1;
    declare("project", unit_for("k.cu", PTX));
    return !passes(code(1, 1));
}

static void edit_first(void)
{
    put(PTX, code(7, 1));
    assert_built(code(1, 1), code(7, 1));
}

TEST(an_untouched_file_follows_the_compiler)
{
    const char *signature = file_signature(PTX);
    assert_built(code(1, 1), code(1, 1));
    assert_string_equal(file_signature(PTX), signature);
    assert_built(code(2, 3), code(2, 3));
    assert_string_equal(result.usable, PTX);
    assert_false(is_in_use());
}

TEST(an_edit_is_carried_until_it_is_undone)
{
    edit_first();
    assert_built(code(1, 2), code(7, 2));
    assert_true(is_in_use());
    put(PTX, code(1, 2));
    assert_built(code(3, 2), code(3, 2));
    assert_false(is_in_use());
}

TEST(a_file_is_edited_unless_it_is_known_not_to_be)
{
    assert_false(editable_path_is_edited(&layout, PTX));
    put(PTX, str_replace(code(1, 1), ", ", ",\t"));
    assert_false(editable_path_is_edited(&layout, PTX));
    assert_true(file_write(PTX, (Bytes){".\0v\0", 4}));
    assert_true(editable_path_is_edited(&layout, PTX));
    delete_file(PTX);
    assert_true(folder_make(PTX));
    assert_true(editable_path_is_edited(&layout, PTX));
    folder_remove(PTX);
    edit_first();
    delete_file(PTX);
    assert_true(editable_path_is_edited(&layout, PTX));
}

TEST(a_stale_edit_stops_each_build_until_it_is_kept)
{
    put(PTX, code(7, 1));
    assert_refused(code(2, 2), "the hand edit of first in " PTX " is stale");
    assert_refused(code(2, 2), "cuninja ptx keep k.cu --target app --arch 90");
    const char *saved = layout_in_state(&layout, "saved/app.dir/k.cu.dir");
    const StrList copies = folder_names(saved);
    assert_int_equal(copies.count, 1);
    assert_string_equal(text_in(path_join(saved, copies.items[0])), code(7, 1));

    Editable editable;
    assert_true(editable_open(&layout, PTX, false, &editable));
    assert_true(editable_describe(&editable, NULL));
    Merged merged;
    assert_true(editable_merge(&editable, &merged));
    assert_true(edits_settle(&editable, &merged, merged.stale_edits, merged.stale_edits));
    store_close(&editable.store);
    assert_built(code(2, 3), code(7, 3));
}

static Merged merged_now(Editable *editable)
{
    Merged merged;
    assert_true(editable_load(&layout, PTX, NULL, editable, &merged));
    return merged;
}

// As `ptx merge` does with the stale edits that need no merging by instruction.
static void drop_outdated(void)
{
    Editable editable;
    const Merged merged = merged_now(&editable);
    Changes outdated = {0};
    EACH (change, merged.stale_edits)
        if (change_is_outdated(change))
            changes_add(&outdated, change);
    assert_true(edits_settle(&editable, &merged, outdated, outdated));
}

#define OLD_COPY "from an editor that had not reloaded it: it has "

TEST(no_old_copy_brings_old_code_back)
{
    for (int second = 2; second <= 30; second++)
        assert_built(code(1, second), code(1, second));
    for (int age = 1; age < 30; age += 7) {
        put(PTX, str_replace(code(age + 1, age), ", ", ",\t"));
        assert_refused(code(1, 30), OLD_COPY "second");
        // Neither a second try nor a detour through a syntax error gets it past.
        assert_refused(code(1, 30), OLD_COPY "second");
        put(PTX, str_concat(code(age + 1, age), "}"));
        assert_refused(code(1, 30), "syntax error");
        put(PTX, code(age + 1, age));
        assert_refused(code(1, 30), OLD_COPY "second");
        drop_outdated();
        assert_built(code(1, 30), code(age + 1, 30));
    }
}

TEST(an_edit_of_old_code_is_stale_and_knows_its_base)
{
    const char *grown = str_replace(code(1, 1), "}\n.entry", "bar.sync 0;\n}\n.entry");
    assert_built(grown, grown);
    put(PTX, code(7, 1));
    assert_refused(grown, "the hand edit of first in " PTX " is stale");
    assert_string_equal(merged_now(&(Editable){0}).stale_edits.items[0].old->text.data, code(1, 1));
    const char *fresh = str_replace(grown, "a, 1;\nbar", "a, 7;\nbar");
    put(PTX, fresh);
    assert_built(grown, fresh);
}

TEST(an_old_copy_neither_drops_nor_revives_a_kernel_nor_a_string)
{
    const char *with_text = str_replace(str_replace(code(1, 1), "%a, 1", "%a, $str"), ".weak",
                                        ".global .b8 $str[1] = {65};\n.weak");
    const StrList versions = LIST(code(1, 1), str_concat(code(1, 1), ".entry third()\n{\n}\n"), code(1, 1),
                                  with_text, str_replace(with_text, "65", "66"));
    for (size_t i = 1; i < versions.count; i++) {
        assert_built(versions.items[i], versions.items[i]);
        put(PTX, versions.items[i - 1]);
        assert_refused(versions.items[i], OLD_COPY);
        drop_outdated();
        assert_built(versions.items[i], versions.items[i]);
    }
}

TEST(an_old_copy_that_differs_only_in_line_numbers_is_carried_over)
{
    const char *before = str_replace(code(1, 1), "mov", ".loc 1 3 0\nmov");
    const char *after = str_replace(before, "1 3 0", "1 4 0");
    assert_built(before, before);
    assert_built(after, after);
    put(PTX, str_replace(before, "1;\n}\n.entry", "7;\n}\n.entry"));
    assert_built(after, str_replace(after, "1;\n}\n.entry", "7;\n}\n.entry"));
    assert_list(changes_titles(merged_now(&(Editable){0}).edited), "first");
}

TEST(an_edit_outlasts_its_trial_in_the_source)
{
    edit_first();
    for (int second = 1; second <= 2; second++) {
        assert_true(passes(code(7, second)));
        assert_true(passes(code(7, second + 5)));
        assert_built(code(1, second), code(7, second));
    }
    assert_true(passes(code(7, 1)));
    // The editor has not reloaded the file.
    put(PTX, code(7, 1));
    assert_true(passes(code(7, 1)));
    assert_refused(code(8, 1), "the hand edit of first in " PTX " is stale");
    assert_built(code(1, 1), code(7, 1));
}

TEST(an_edit_that_cannot_work_is_refused)
{
    put(PTX, str_replace(code(1, 1), ".u64 p", ".u32 p"));
    assert_refused(code(1, 1), "cuninja ptx reset");
    assert_true(file_write(PTX, (Bytes){".\0v\0", 4}));
    assert_refused(code(1, 1), "NUL byte");

    Unit frozen = unit_for("k.cu", PTX);
    frozen.frozen = "it is LTO";
    declare("project", frozen);
    put(PTX, code(7, 1));
    assert_refused(code(1, 1), "cannot take effect: it is LTO");
}

TEST(an_edit_survives_the_loss_of_any_one_file)
{
    edit_first();
    const StrList files = LIST(PTX, kept(".state"), kept(".spare"), path_with_extension(PTX, ".base"),
                               in_use_path(&layout, PTX));
    int second = 1;
    EACH (file, files) {
        delete_file(*file);
        second++;
        assert_built(code(1, second), code(7, second));
        assert_true(file_exists(*file));
        // Half of the editable file would be an edit.
        const off_t size = str_equal(*file, PTX) ? 0 : (off_t)file_info(*file).size / 2;
        assert_int_equal(truncate(*file, size), 0);
        second++;
        assert_built(code(1, second), code(7, second));
        assert_true(is_in_use());
    }
}

TEST(without_its_state_an_edit_is_not_guessed_at)
{
    edit_first();
    folder_remove(layout_in_state(&layout, "edits"));
    assert_built(code(1, 1), code(7, 1));
    folder_remove(layout_in_state(&layout, "edits"));
    assert_refused(code(1, 2), "the record of what it started from is gone");
}

static const char *stored_base(void)
{
    EditStore store;
    assert_true(store_open(&layout, PTX, &store));
    store_close(&store);
    return str_or(store.state.base, "(none)");
}

TEST(a_killed_commit_is_undone_or_finished)
{
    edit_first();
    Bytes old_state;
    assert_true(file_read(kept(".state"), &old_state));
    assert_built(code(1, 2), code(7, 2));
    Bytes new_state;
    assert_true(file_read(kept(".state"), &new_state));
    assert_true(file_write(kept(".state"), old_state));

    assert_true(file_write(kept(".next-state"), new_state));
    put(kept(".next-text"), code(7, 2));
    assert_string_equal(stored_base(), code(1, 1));
    assert_false(file_exists(kept(".next-text")));

    assert_true(file_write(kept(".next-state"), new_state));
    assert_string_equal(stored_base(), code(1, 2));

    // Killed after the exchange, which has displaced a save.
    assert_true(file_write(kept(".state"), old_state));
    assert_true(file_write(kept(".next-state"), new_state));
    put(kept(".next-text"), code(8, 1));
    assert_built(code(1, 2), code(8, 2));
}

TEST(a_file_that_is_saved_during_a_commit_is_not_overwritten)
{
    EditStore store;
    assert_true(store_open(&layout, PTX, &store));
    put(PTX, code(7, 1));
    assert_false(store_commit(&store, (EditState){code(1, 2), code(1, 2), code(1, 2), ""}, code(1, 1)));
    store_close(&store);
    assert_holds(error_text(), "was saved just as");
    assert_built(code(1, 2), code(7, 2));
}

// Whether or not the editor has emptied the file yet.
TEST(a_file_that_is_open_for_writing_is_not_renewed)
{
    const int modes[] = {0, O_TRUNC};
    for (int i = 0; i < 2; i++) {
        const int file = open(PTX, O_WRONLY | O_CLOEXEC | modes[i]);
        assert_refused(code(1, i + 2), "is open for writing");
        const Bytes text = bytes_of(code(i + 7, i + 1));
        assert_int_equal(write(file, text.data, text.size), text.size);
        close(file);
        assert_built(code(1, i + 2), code(i + 7, i + 2));
    }
}

// Renames `from` over the editable file as soon as that has been opened so many times.
static pid_t save_after_opens(const char *from, int opens)
{
    const int events = inotify_init1(IN_CLOEXEC);
    assert_true(inotify_add_watch(events, PTX, IN_OPEN | IN_CLOSE_NOWRITE) >= 0);
    const pid_t editor = fork();
    if (editor) {
        close(events);
        return editor;
    }
    struct inotify_event event;
    while (opens && read(events, &event, sizeof event) > 0 && !(event.mask & IN_IGNORED))
        if (event.mask & IN_OPEN)
            opens--;
    _exit(rename(from, PTX));
}

TEST(a_save_at_any_moment_of_a_renewal_is_kept)
{
    // Long enough for the save to come while the file is being read.
    Buffer padding = {0};
    for (int line = 0; line < 100000; line++)
        buffer_add(&padding, "                                                            \n");
    const char *tail = buffer_text(&padding);
    for (int opens = 1; opens <= 3; opens++) {
        put(PTX, "");
        folder_remove(layout_in_state(&layout, "edits"));
        assert_true(passes(str_concat(code(1, 1), tail)));
        const char *renewed = str_concat(code(1, 2), tail);
        put("buffer", str_replace(renewed, "a, 1;", "a, 7;"));
        const pid_t editor = save_after_opens("buffer", opens);
        assert_true(passes(renewed));
        int status = 1;
        assert_int_equal(waitpid(editor, &status, 0), editor);
        assert_int_equal(status, 0);
        assert_true(bytes_contain(bytes_of(text_in(PTX)), "a, 7;"));
    }
}

static void check_pin(const char *path, const char *text)
{
    put(path, text);
    assert_built(code(1, 2), code(7, 2));
    assert_list(result.pins, path);
    assert_refused(code(2, 2), str_format("the pin of first in %s is stale", path));
    delete_file(path);
    assert_built(code(2, 2), code(2, 2));
    assert_list(result.pins, "");
}

TEST(a_pin_applies_until_it_is_stale_or_gone)
{
    const PtxModule *base = ptx_parse("k", code(1, 1));
    const NewPins pins = pins_of_changes(base, changes_between(base, ptx_parse("k", code(7, 1))));
    pins.items->flags = LIST("[]");
    check_pin(PIN, pin_text(pins.items));
}

TEST(an_old_copy_does_not_undo_a_new_pin)
{
    const PtxModule *base = ptx_parse("k", code(1, 1));
    const NewPins pins = pins_of_changes(base, changes_between(base, ptx_parse("k", code(7, 1))));
    pins.items->flags = LIST("[]");
    put(PIN, pin_text(pins.items));
    assert_built(code(1, 1), code(7, 1));
    put(PTX, code(1, 9));
    assert_refused(code(1, 1), OLD_COPY "first");
    drop_outdated();
    assert_built(code(1, 1), code(7, 9));
}

TEST(so_does_one_of_format_1)
{
    const PtxModule *base = ptx_parse("k", code(1, 1));
    const PtxItem *edited = ptx_find(ptx_parse("k", code(7, 1)), "function first");
    check_pin(PIN_1,
              str_format("// cuninja-pin 1\n// cuninja-change %s function first\n%.*s\n// cuninja-end\n",
                         base_fingerprint(base, edited->key, edited, "_id"), (int)edited->text.size,
                         edited->text.data));
}

TEST(an_edited_weak_kernel_wins_the_device_link)
{
    Unit unit = unit_for("k.cu", PTX);
    unit.relocatable = true;
    declare("project", unit);
    edit_first();
    assert_string_equal(text_in(result.usable), str_replace(code(7, 1), ".weak", ".visible"));
    put(PTX, code(1, 1));
    assert_built(code(1, 1), code(1, 1));
    assert_string_equal(result.usable, PTX);
}

TEST(another_copy_of_an_edited_kernel_stops_the_link)
{
    const char *other = "build/app.dir/b.cu.dir/b.compute_90.ptx";
    declare("other", unit_for("b.cu", other));
    put(other, code(1, 1));
    edit_first();
    assert_true(copies_check(&layout, LIST("elsewhere")));
    assert_false(copies_check(&layout, LIST("app")));
    assert_holds(error_text(), "first is edited in k.cu, but b.cu");
    put(other, code(7, 1));
    assert_true(copies_check(&layout, LIST("app")));
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, make_project, sandbox_leave)

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        IN_PROJECT(an_untouched_file_follows_the_compiler),
        IN_PROJECT(an_edit_is_carried_until_it_is_undone),
        IN_PROJECT(a_file_is_edited_unless_it_is_known_not_to_be),
        IN_PROJECT(a_stale_edit_stops_each_build_until_it_is_kept),
        IN_PROJECT(no_old_copy_brings_old_code_back),
        IN_PROJECT(an_edit_of_old_code_is_stale_and_knows_its_base),
        IN_PROJECT(an_old_copy_neither_drops_nor_revives_a_kernel_nor_a_string),
        IN_PROJECT(an_old_copy_that_differs_only_in_line_numbers_is_carried_over),
        IN_PROJECT(an_old_copy_does_not_undo_a_new_pin),
        IN_PROJECT(an_edit_outlasts_its_trial_in_the_source),
        IN_PROJECT(an_edit_that_cannot_work_is_refused),
        IN_PROJECT(an_edit_survives_the_loss_of_any_one_file),
        IN_PROJECT(without_its_state_an_edit_is_not_guessed_at),
        IN_PROJECT(a_killed_commit_is_undone_or_finished),
        IN_PROJECT(a_file_that_is_saved_during_a_commit_is_not_overwritten),
        IN_PROJECT(a_file_that_is_open_for_writing_is_not_renewed),
        IN_PROJECT(a_save_at_any_moment_of_a_renewal_is_kept),
        IN_PROJECT(a_pin_applies_until_it_is_stale_or_gone),
        IN_PROJECT(so_does_one_of_format_1),
        IN_PROJECT(an_edited_weak_kernel_wins_the_device_link),
        IN_PROJECT(another_copy_of_an_edited_kernel_stops_the_link)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
