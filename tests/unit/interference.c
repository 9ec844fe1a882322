// Which merges are proven, and which are only proposed.
#include "unit.h"

#include "edits/changes/proposal.h"
#include "edits/merge/three_way.h"
#include "formats/ptx/marks.h"

// A tile goes through shared memory, a loop sums it, and there are two results.
static const char kernel[] = ".visible .entry k(.param .u64 out, .param .u64 in, .param .u32 n)\n"
                             ".maxntid 64, 1, 1\n"
                             "{\n"
                             ".reg .pred %p<9>;\n"
                             ".reg .b32 %r<20>;\n"
                             ".reg .f32 %f<20>;\n"
                             ".reg .b64 %rd<9>;\n"
                             ".shared .align 4 .b8 tile[256];\n"
                             "ld.param.u64 %rd1, [out];\n"
                             "ld.param.u64 %rd2, [in];\n"
                             "ld.param.u32 %r1, [n];\n"
                             "mov.u32 %r2, %tid.x;\n"
                             "setp.ge.s32 %p1, %r2, %r1;\n"
                             "@%p1 bra $L__BB0_3;\n"
                             "mul.wide.s32 %rd3, %r2, 8;\n"
                             "add.s64 %rd4, %rd2, %rd3;\n"
                             "ld.global.f32 %f1, [%rd4];\n"
                             "ld.global.f32 %f2, [%rd4+4];\n"
                             "mul.rn.f32 %f3, %f1, 0f40400000;\n"
                             "add.rn.f32 %f4, %f3, %f2;\n"
                             "mov.u32 %r3, tile;\n"
                             "mad.lo.s32 %r4, %r2, 4, %r3;\n"
                             "st.shared.f32 [%r4], %f4;\n"
                             "bar.sync 0;\n"
                             "ld.shared.f32 %f5, [%r4];\n"
                             "mov.u32 %r5, 0;\n"
                             "$L__BB0_2:\n"
                             "add.s32 %r5, %r5, 1;\n"
                             "setp.lt.s32 %p2, %r5, 6;\n"
                             "@%p2 bra $L__BB0_2;\n"
                             "ld.const.f32 %f8, [table];\n"
                             "div.rn.f32 %f6, %f5, %f8;\n"
                             "sub.f32 %f7, %f6, 0f3F800000;\n"
                             "add.s64 %rd5, %rd1, %rd3;\n"
                             "st.global.f32 [%rd5], %f7;\n"
                             "and.b32 %r6, %r2, 255;\n"
                             "xor.b32 %r7, %r6, 77;\n"
                             "st.global.u32 [%rd5+4], %r7;\n"
                             "$L__BB0_3:\n"
                             "ret;\n"
                             "}";

typedef struct {
    const char *from, *to;
} Rewrite;

// Edits.
static const Rewrite approximate = {"div.rn", "div.approx"};
static const Rewrite fuse = {"mul.rn.f32 %f3, %f1, 0f40400000;\nadd.rn.f32 %f4, %f3, %f2;",
                             "fma.rn.f32 %f4, %f1, 0f40400000, %f2;"};
static const Rewrite vectorize = {"ld.global.f32 %f1, [%rd4];\nld.global.f32 %f2, [%rd4+4];",
                                  "ld.global.v2.f32 {%f1, %f2}, [%rd4];"};
static const Rewrite read_only = {"ld.global.f32 %f1", "ld.global.nc.f32 %f1"};
static const Rewrite drop_barrier = {"bar.sync 0;\n", ""};
static const Rewrite drop_check = {"@%p1 bra $L__BB0_3;\n", ""};
static const Rewrite drop_mask = {"and.b32 %r6, %r2, 255;", "mov.b32 %r6, %r2;"};
static const Rewrite return_early = {"and.b32", "@%p2 ret;\nand.b32"};
static const Rewrite pad = {"tile[256]", "tile[512]"};
static const Rewrite unroll = {"%r5, %r5, 1", "%r5, %r5, 2"};
static const Rewrite fold_table = {"ld.const.f32 %f8, [table];", "mov.f32 %f8, 0f40000000;"};
static const Rewrite cap_registers = {"\n{", "\n.maxnreg 32\n{"};
static const Rewrite require_threads = {"\n{", "\n.reqntid 32\n{"};

// Changes of the source.
static const Rewrite factor = {"0f40400000", "0f40A00000"};
static const Rewrite last_float = {"0f3F800000", "0f40000000"};
static const Rewrite last_integer = {"77", "78"};
static const Rewrite stride = {"%r2, 8", "%r2, 12"};
static const Rewrite bound = {"setp.ge.s32 %p1", "setp.gt.s32 %p1"};
static const Rewrite turns = {"%r5, 6", "%r5, 7"};
static const Rewrite neighbour = {"%f5, [%r4]", "%f5, [%r4+4]"};
static const Rewrite new_store = {"$L__BB0_3:", "st.global.u32 [%rd5+512], %r1;\n$L__BB0_3:"};
static const Rewrite new_use = {"$L__BB0_3:", "st.global.f32 [%rd5+512], %f3;\n$L__BB0_3:"};
static const Rewrite overwrite = {"ld.global.f32 %f1", "st.global.u32 [%rd1], %r1;\nld.global.f32 %f1"};
static const Rewrite launch_bounds = {"maxntid 64", "maxntid 128"};
static const Rewrite parameters = {".param .u32 n", ".param .u32 m, .param .u32 n"};
static const Rewrite nothing = {"ret;", "ret;"};

static const char *rewritten(const char *text, Rewrite rewrite)
{
    assert_holds(text, rewrite.from);
    return str_replace(text, rewrite.from, rewrite.to);
}

static const char *unproven(Rewrite edit, Rewrite change, const char *changed_name)
{
    Map names = {0};
    if (changed_name)
        map_add(&names, changed_name);
    const char *now = rewritten(kernel, change);
    const ThreeWay result =
        three_way_merge(bytes_of(kernel), bytes_of(rewritten(kernel, edit)), bytes_of(now), &names);
    assert_int_equal(result.conflicts, 0);
    if (!result.unproven)
        assert_string_equal(result.text, rewritten(now, edit));
    return str_or(result.unproven, "clean");
}

#define assert_clean(edit, change) assert_string_equal(unproven(edit, change, NULL), "clean")
#define assert_proposal(edit, change) assert_string_not_equal(unproven(edit, change, NULL), "clean")

TEST(arithmetic_merges_with_a_change_that_is_apart_from_it)
{
    assert_clean(drop_mask, last_float);
    assert_clean(drop_mask, factor);
    assert_clean(drop_mask, new_store);
    assert_clean(approximate, last_integer);
    assert_clean(approximate, new_store);
}

TEST(all_that_it_is_computed_from_counts)
{
    assert_string_equal(unproven(approximate, factor, NULL),
                        "`mul.rn.f32 %f3, %f1, 0f40400000` is now `mul.rn.f32 %f3, %f1, 0f40A00000`");
    assert_proposal(approximate, neighbour);
    assert_proposal(fuse, stride);
    assert_proposal(fuse, overwrite);
    assert_proposal(drop_mask, bound);
    assert_proposal(drop_mask, launch_bounds);
    assert_string_equal(unproven(drop_mask, parameters, NULL), "the parameters have changed");
}

TEST(so_does_all_that_is_computed_from_it_unless_only_its_rounding_differs)
{
    assert_proposal(drop_mask, last_integer);
    assert_string_equal(unproven(fuse, new_use, NULL), "`st.global.f32 [%rd5+512], %f3` is new");
    assert_clean(approximate, last_float);
    assert_clean(fuse, last_float);
}

TEST(an_edit_of_memory_needs_the_same_effects_but_not_the_same_results)
{
    const Rewrite edits[] = {vectorize, read_only, drop_barrier, pad, require_threads};
    const Rewrite changes[] = {stride, bound, turns, neighbour, new_store, overwrite};
    for (size_t i = 0; i < COUNT(edits); i++) {
        assert_clean(edits[i], last_integer);
        for (size_t j = 0; j < COUNT(changes); j++)
            assert_proposal(edits[i], changes[j]);
    }
    assert_clean(vectorize, last_float);
    assert_clean(read_only, factor);
    assert_proposal(drop_barrier, factor);
}

TEST(an_edit_of_control_flow_needs_all_after_it_unchanged)
{
    const Rewrite edits[] = {drop_check, return_early, unroll};
    const Rewrite changes[] = {last_integer, stride, bound, turns, new_store};
    for (size_t i = 0; i < COUNT(edits); i++) {
        assert_clean(edits[i], nothing);
        for (size_t j = 0; j < COUNT(changes); j++)
            assert_proposal(edits[i], changes[j]);
    }
    assert_proposal(
        return_early,
        ((Rewrite){"add.s64 %rd5, %rd1, %rd3;\nst.global.f32 [%rd5], %f7;\nand.b32 %r6, %r2, 255;",
                   "and.b32 %r6, %r2, 255;\nadd.s64 %rd5, %rd1, %rd3;\nst.global.f32 [%rd5], %f7;"}));
}

TEST(a_limit_on_registers_fits_any_code_but_not_any_launch)
{
    assert_clean(cap_registers, new_store);
    assert_clean(cap_registers, turns);
    assert_proposal(cap_registers, launch_bounds);
}

TEST(what_the_function_names_counts_as_its_code)
{
    assert_string_equal(unproven(fold_table, nothing, "table"), "table has changed");
    assert_string_equal(unproven(approximate, nothing, "table"), "table has changed");
    assert_string_equal(unproven(drop_mask, nothing, "table"), "clean");
}

TEST(a_parameter_that_only_the_edit_reads_must_keep_its_meaning)
{
    const Rewrite use_n = {"%r6, %r2, 255", "%r6, %r2, %r1"};
    const Rewrite use_in = {"and.b32 %r6, %r2, 255;", "ld.param.u32 %r6, [in];"};
    assert_clean(use_n, last_float);
    assert_clean(use_in, last_float);
    assert_proposal(((Rewrite){use_in.from, "ld.param.u32 %r6, [in+4];"}), last_float);
    assert_proposal(use_in, ((Rewrite){"%rd4, %rd2", "%rd4, %rd1"}));
}

TEST(inline_assembly_is_arithmetic_if_all_in_it_is)
{
    assert_clean(read_only, ((Rewrite){"$L__BB0_3:", "{ .reg .b16 t; cvt.rn.f16.f32 t, %f7; }\n$L__BB0_3:"}));
    assert_proposal(read_only, ((Rewrite){"$L__BB0_3:", "{ .reg .b32 t; st.u32 [%rd2], t; }\n$L__BB0_3:"}));
}

TEST(a_new_copy_would_lack_the_edit)
{
    assert_proposal(drop_mask, ((Rewrite){"$L__BB0_3:", "and.b32 %r9, %r1, 255;\n$L__BB0_3:"}));
}

TEST(the_marker_names_the_statement_that_meets_the_edit)
{
    const Rewrite far_use = {"$L__BB0_3:",
                             "add.s64 %rd6, %rd5, %rd3;\nst.global.f32 [%rd6], %f6;\n$L__BB0_3:"};
    assert_string_equal(unproven(approximate, far_use, NULL), "`st.global.f32 [%rd6], %f6` is new");
    const Rewrite clamp = {"st.shared.f32 [%r4], %f4;",
                           "mov.f32 %f9, 0f41200000;\nmin.f32 %f10, %f4, %f9;\nst.shared.f32 [%r4], %f10;"};
    assert_holds(unproven(approximate, clamp, NULL), "`min.f32 %f10, %f4, %f9` is new");
}

TEST(the_marker_is_one_line_that_counts_as_a_conflict)
{
    const char *marked = with_proposal_marker(kernel, "`a` is new");
    assert_holds(marked, "{\n<<<<<<< proposal: `a` is new. Check your edit, then delete this line.\n.reg");
    assert_non_null(conflict_marker(bytes_of(marked)));
    assert_string_equal(proposal_reason(bytes_of(marked)), "`a` is new");
    assert_string_equal(without_proposal_markers(bytes_of(marked)), kernel);
    assert_string_equal(proposal_reason(bytes_of(str_replace(marked, "\n<<<", "\n\t<<<"))), "`a` is new");
    assert_non_null(conflict_marker(bytes_of(str_replace(marked, "\n<<<", " <<<"))));
    assert_null(proposal_reason(bytes_of(kernel)));
    assert_null(proposal_reason(bytes_of(str_replace(marked, "ret;", "=======\nret;"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_merges_with_a_change_that_is_apart_from_it),
        cmocka_unit_test(all_that_it_is_computed_from_counts),
        cmocka_unit_test(so_does_all_that_is_computed_from_it_unless_only_its_rounding_differs),
        cmocka_unit_test(an_edit_of_memory_needs_the_same_effects_but_not_the_same_results),
        cmocka_unit_test(an_edit_of_control_flow_needs_all_after_it_unchanged),
        cmocka_unit_test(a_limit_on_registers_fits_any_code_but_not_any_launch),
        cmocka_unit_test(what_the_function_names_counts_as_its_code),
        cmocka_unit_test(a_parameter_that_only_the_edit_reads_must_keep_its_meaning),
        cmocka_unit_test(inline_assembly_is_arithmetic_if_all_in_it_is),
        cmocka_unit_test(a_new_copy_would_lack_the_edit),
        cmocka_unit_test(the_marker_names_the_statement_that_meets_the_edit),
        cmocka_unit_test(the_marker_is_one_line_that_counts_as_a_conflict)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
