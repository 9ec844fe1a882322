// `ptx merge` on one editable file, with the test in the parts of cicc and of the user.
#include "sandbox.h"

#include "edits/changes/proposal.h"
#include "edits/commands/merging.h"
#include "edits/guard/guard.h"
#include "model/unit/manifest.h"

#define PTX "build/app.dir/k.cu.dir/k.compute_90.ptx"

// It stores (x * factor) ^ mask, and then a constant.
static const char *code(const char *name, int factor, int mask, int constant)
{
    return str_format(".version 8.0\n.target sm_90\n.entry %s()\n{\n.reg .b32 %%r<5>;\n"
                      "mul.lo.s32 %%r1, %%r0, %d;\nxor.b32 %%r2, %%r1, %d;\nst.shared.u32 [0], %%r2;\n"
                      "st.shared.u32 [4], %d;\n}\n",
                      name, factor, mask, constant);
}

static bool passes_guard(void)
{
    GuardResult result;
    return guard(&layout, PTX, (GuardOptions){0}, &result);
}

// The edit changes the mask.
static int make_edit(void **state)
{
    if (sandbox_enter(state))
        return 1;
    Unit unit = {"app",         "executable",   "k.cu", .module_id = "_id", .pin_folder = "ptx",
                 .flags = "[]", .options = "{}"};
    PUSH(&unit.ptx, {FILE_EDITABLE_PTX, "compute_90", PTX});
    assert_true(manifest_write(&layout, "project", (Units){&unit, 1, 1}));
    put(compiled_ptx_path(PTX), code("k", 3, 1, 1));
    assert_true(passes_guard());
    put(PTX, code("k", 3, 7, 1));
    return !passes_guard();
}

static MergeResult merge_onto(const char *compiled, const char *new_name)
{
    put(compiled_ptx_path(PTX), compiled);
    Editable editable;
    Merged merged;
    MergeRequest request = {.new_name = new_name};
    MergeResults results;
    assert_true(editable_open(&layout, PTX, false, &editable) && editable_describe(&editable, NULL));
    assert_true(editable_merge(&editable, &merged));
    assert_true(merge_candidates(&editable, &merged, request.origin, &request.all));
    request.chosen = request.all;
    assert_true(edits_merge(&editable, &merged, &request, &results));
    store_close(&editable.store);
    assert_int_equal(results.count, 1);
    return results.items[0];
}

static void assert_builds(const char *expected)
{
    assert_true(passes_guard());
    assert_string_equal(text_in(PTX), expected);
}

TEST(a_clean_merge_builds)
{
    assert_int_equal(merge_onto(code("k", 3, 1, 2), NULL).outcome, MERGE_CLEAN);
    assert_builds(code("k", 3, 7, 2));
}

TEST(a_proposal_builds_once_its_marker_is_deleted)
{
    const MergeResult result = merge_onto(code("k", 5, 1, 1), NULL);
    assert_int_equal(result.outcome, MERGE_PROPOSAL);
    assert_string_equal(result.reason, "`mul.lo.s32 %r1, %r0, 3` is now `mul.lo.s32 %r1, %r0, 5`");
    assert_false(passes_guard());
    put(PTX, without_proposal_markers(bytes_of(text_in(PTX))));
    assert_builds(code("k", 5, 7, 1));
}

TEST(a_second_merge_does_not_accept_a_proposal)
{
    merge_onto(code("k", 5, 1, 1), NULL);
    assert_holds(merge_onto(code("k", 5, 1, 1), NULL).reason, "markers of an earlier merge");
    assert_holds(merge_onto(code("k", 5, 1, 2), NULL).reason, "markers of an earlier merge");
}

TEST(two_changes_of_one_instruction_conflict)
{
    assert_int_equal(merge_onto(code("k", 3, 2, 1), NULL).outcome, MERGE_CONFLICT);
    assert_false(passes_guard());
}

TEST(a_new_name_is_followed_if_the_code_is_the_same)
{
    assert_string_equal(merge_onto(code("other", 3, 1, 1), NULL).new_title, "other");
    assert_builds(code("other", 3, 7, 1));
}

TEST(with_other_code_the_user_has_to_name_it)
{
    const MergeResult result = merge_onto(code("other", 3, 1, 2), NULL);
    assert_int_equal(result.outcome, MERGE_REFUSED);
    assert_holds(result.reason, "--to other");
    assert_string_equal(text_in(PTX), code("k", 3, 7, 1));
    assert_int_equal(merge_onto(code("other", 3, 1, 2), "other").outcome, MERGE_CLEAN);
    assert_builds(code("other", 3, 7, 2));
}

#define WITH_EDIT(test) cmocka_unit_test_setup_teardown(test, make_edit, sandbox_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EDIT(a_clean_merge_builds),
                                       WITH_EDIT(a_proposal_builds_once_its_marker_is_deleted),
                                       WITH_EDIT(a_second_merge_does_not_accept_a_proposal),
                                       WITH_EDIT(two_changes_of_one_instruction_conflict),
                                       WITH_EDIT(a_new_name_is_followed_if_the_code_is_the_same),
                                       WITH_EDIT(with_other_code_the_user_has_to_name_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
