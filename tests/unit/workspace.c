// Which folder, files and functions a query means, and the `ptx` commands over them. The folders are the nvcc
// wrapper's, which need no back end.
#include "sandbox.h"

#include "adopt/wrapper/folder.h"
#include "edits/guard/guard.h"
#include "model/unit/manifest.h"
#include "workspace/one_function.h"
#include "workspace/ptx_commands.h"
#include "workspace/query.h"
#include "workspace/workspace.h"

#define KERNEL(name) ".entry " name "()\n{\nmov %%a, %d;\n}\n"
#define QUERY(...) (&(Query){.wrapper = STATE_FOLDER, .is_quiet = true, __VA_ARGS__})

static const char *code(int first, int second)
{
    return str_format(".version 8.0\n.target sm_90\n" KERNEL("scale") KERNEL("scale_rows"), first, second);
}

static const char *ptx_of(const char *target)
{
    return str_format(STATE_FOLDER "/%s.dir/k.compute_90.ptx", target);
}

static void compile(const char *target, const char *source, const char *compiled)
{
    Layout own = wrapper_layout();
    assert_true(wrapper_prepare_folder(&own));
    Unit unit = {target,
                 "ptx",
                 source,
                 .module_id = "_id",
                 .flags = "[]",
                 .options = "{}",
                 .use_pins = true,
                 .pin_folder = "ptx/old",
                 .spare_ptxas = "true"};
    PUSH(&unit.ptx, {FILE_EDITABLE_PTX, "compute_90", ptx_of(target)});
    put(source, "");
    put(compiled_ptx_path(ptx_of(target)), compiled);
    assert_true(manifest_write(&own, target, (Units){&unit, 1, 1}));
    assert_true(guard(&own, ptx_of(target), (GuardOptions){0}, &(GuardResult){0}));
}

static void compile_three(void)
{
    compile("tile_8", "k.cu", code(1, 2));
    compile("tile_16", "k.cu", code(1, 2));
    compile("other", "other.cu", code(1, 2));
}

// The targets of the selected files, or the error.
static const char *selected(const Query *query)
{
    Selection selection;
    if (!selection_open(query, &selection) || !selection_require(&selection))
        return error_text();
    StrList targets = {0};
    EACH (file, selection.files)
        ADD(&targets, file->unit->target);
    return list_join(targets, "|");
}

TEST(files_are_named_by_source_target_pattern_and_architecture)
{
    compile_three();
    assert_string_equal(selected(QUERY(.source = "./k.cu")), "tile_16|tile_8");
    assert_string_equal(selected(QUERY(.source = ptx_of("tile_8"))), "tile_8");
    assert_string_equal(selected(QUERY(.target = "other")), "other");
    assert_string_equal(selected(QUERY(.target = "tile_*", .arch = "sm_90")), "tile_16|tile_8");
    assert_holds(selected(QUERY(.target = "tiles_*")), "there is no target \"tiles_*\"");
    assert_holds(selected(QUERY(.source = "k.cu", .arch = "80")), "it has: compute_90");
    assert_holds(selected(QUERY(.source = "other.cu", .target = "tile_8")), "no CUDA source of target");
}

TEST(a_whole_name_beats_a_part_and_an_edit_chooses_the_file)
{
    compile_three();
    OneFunction found;
    assert_false(one_function_find(QUERY(.kernel = "cale"), &found));
    assert_holds(error_text(), "fits 2 functions");
    assert_true(one_function_find(QUERY(.source = "k.cu", .kernel = "scale"), &found));
    assert_int_equal(found.occurrences.count, 2);
    assert_null(one_function_file(&found));
    assert_holds(error_text(), "choose one with --target tile_8 --arch 90");
    put(ptx_of("tile_8"), code(7, 2));
    assert_string_equal(one_function_file(&found)->file.unit->target, "tile_8");
}

TEST(reset_drops_the_chosen_edit_and_does_not_choose_between_targets)
{
    compile_three();
    put(ptx_of("tile_8"), code(7, 8));
    put(ptx_of("tile_16"), code(7, 2));
    PtxOutcome outcome = {0};
    assert_false(ptx_reset(QUERY(.source = "k.cu"), &outcome));
    assert_holds(error_text(), "choose one: --target tile_16; --target tile_8");
    assert_true(ptx_reset(QUERY(.kernel = "scale_rows"), &outcome));
    assert_int_equal(outcome.events.count, 1);
    assert_string_equal(text_in(outcome.events.items->copy), code(7, 8));
    assert_string_equal(text_in(ptx_of("tile_8")), code(7, 2));
    outcome = (PtxOutcome){0};
    assert_true(ptx_reset(QUERY(.source = "other.cu"), &outcome));
    assert_string_equal(outcome.remark, "other.cu has no hand edit");
}

TEST(diff_shows_both_sides_of_a_stale_edit_until_it_is_kept)
{
    compile("app", "k.cu", code(1, 2));
    put(ptx_of("app"), code(7, 2));
    put(compiled_ptx_path(ptx_of("app")), code(3, 2));
    PtxDifferences stale = {0};
    assert_true(ptx_diff(QUERY(), &stale));
    assert_int_equal(stale.count, 2);
    assert_holds(stale.items[0].new, "7;");
    assert_holds(stale.items[1].new, "3;");
    PtxOutcome outcome = {0};
    assert_true(ptx_keep(QUERY(), &outcome));
    assert_int_equal(outcome.events.items->kind, EVENT_KEPT);
    PtxDifferences kept = {0};
    assert_true(ptx_diff(QUERY(), &kept));
    assert_int_equal(kept.count, 1);
    assert_holds(kept.items->old, "3;");
}

static void compile_in(const char *folder, int first)
{
    assert_true(folder_make(folder) && folder_enter(folder));
    compile("app", "k.cu", code(1, 2));
    put(STATE_FOLDER "/deps.mk", "");
    put(ptx_of("app"), code(first, 2));
    assert_true(folder_enter(layout.root));
}

TEST(a_change_goes_to_the_one_folder_with_edits)
{
    compile_in("debug", 1);
    compile_in("release", 7);
    const Query query = {.kernel = "scale", .changes_files = true};
    StrList folders = {0};
    assert_true(folders_choose(&query, false, &folders));
    assert_list(folders, path_real("release/" STATE_FOLDER));
    compile_in("profile", 8);
    assert_false(folders_choose(&query, false, &folders));
    assert_holds(error_text(), "choose with -B profile/" STATE_FOLDER);
}

TEST(a_sub_folder_means_the_description_above_unless_one_is_named)
{
    put(DEFAULT_DESCRIPTION, "{}");
    assert_true(folder_make("src/deep") && folder_enter("src/deep"));
    Query query = {0};
    upward_search(&query, false);
    assert_string_equal(query_description(&query), "../../cuninja.json");
    assert_string_equal(query_build(&query), "../../build");
    query = (Query){.file = "own.json"};
    upward_search(&query, false);
    assert_string_equal(query_build(&query), "build");
}

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(files_are_named_by_source_target_pattern_and_architecture),
        IN_SANDBOX(a_whole_name_beats_a_part_and_an_edit_chooses_the_file),
        IN_SANDBOX(reset_drops_the_chosen_edit_and_does_not_choose_between_targets),
        IN_SANDBOX(diff_shows_both_sides_of_a_stale_edit_until_it_is_kept),
        IN_SANDBOX(a_change_goes_to_the_one_folder_with_edits),
        IN_SANDBOX(a_sub_folder_means_the_description_above_unless_one_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
