#include "unit.h"

#include "edits/merge/three_way.h"

static const char base[] = ".visible .entry k(\n"
                           ".param .u64 k_param_0\n"
                           ")\n"
                           "{\n"
                           ".reg .pred %p<2>;\n"
                           ".reg .b32 %r<6>;\n"
                           ".reg .b64 %rd<2>;\n"
                           "ld.param.u64 %rd1, [k_param_0];\n"
                           "ld.global.u32 %r1, [%rd1];\n"
                           "mul.lo.s32 %r2, %r1, 3;\n"
                           "st.global.u32 [%rd1+4], %r2;\n"
                           "setp.eq.s32 %p1, %r1, 0;\n"
                           "@%p1 bra $L__BB0_2;\n"
                           "xor.b32 %r3, %r1, 77;\n"
                           "{ // callseq 0, 0\n"
                           ".param .b32 param0;\n"
                           "st.param.b32 [param0+0], %r3;\n"
                           "prototype_0 : .callprototype ()_ (.param .b32 _);\n"
                           "call %rd1, (param0), prototype_0;\n"
                           "} // callseq 0\n"
                           "$L__BB0_2:\n"
                           "ret;\n"
                           "}";

static const char *with(const char *text, const char *from, const char *to)
{
    assert_holds(text, from);
    return str_replace(text, from, to);
}

static const char *after(const char *text, const char *line, const char *added)
{
    return with(text, line, str_format("%s\n%s", line, added));
}

static const char *renumbered(const char *text)
{
    static const char *const pairs[] = {"%r3",       "%r5",       "%r2",         "%r4",
                                        "%r1",       "%r3",       "prototype_0", "prototype_7",
                                        "callseq 0", "callseq 7", "BB0_2",       "BB4_9"};
    for (size_t i = 0; i < COUNT(pairs); i += 2)
        text = str_replace(text, pairs[i], pairs[i + 1]);
    return text;
}

static ThreeWay merge(const char *old, const char *edit, const char *now)
{
    return three_way_merge(bytes_of(old), bytes_of(edit), bytes_of(now), &(Map){0});
}

// The compiler's version is renumbered on top of its change.
static const char *merged(const char *edit, const char *now)
{
    const ThreeWay result = merge(base, edit, renumbered(now));
    if (result.conflicts)
        assert_string_equal(result.text, "no conflict");
    return result.text;
}

static const char *clean(const char *edit, const char *now)
{
    assert_string_equal(str_or(merge(base, edit, renumbered(now)).unproven, ""), "");
    return merged(edit, now);
}

static void assert_conflict(const char *edit, const char *now, const char *reason)
{
    const ThreeWay result = merge(base, edit, renumbered(now));
    assert_holds(result.text, reason);
    assert_int_not_equal(result.conflicts, 0);
}

static const char *other_constant(const char *text)
{
    return with(text, "77", "78");
}

TEST(an_edit_follows_the_numbering)
{
    const char *edit = with(with(base, "%r1, 3;", "%r1, 5; // why"), "%r3;\npro", "%r2;\npro");
    assert_string_equal(clean(edit, base), renumbered(edit));
    assert_string_equal(renumbered_like(bytes_of(renumbered(edit)), bytes_of(base)), edit);
}

TEST(changes_of_different_instructions_merge)
{
    const char *edit = with(base, "%r1, 3;", "%r1, 5;");
    assert_string_equal(merged(edit, other_constant(base)), renumbered(other_constant(edit)));
    assert_string_equal(clean(edit, edit), renumbered(edit));
    edit = with(base, "st.global.u32 [%rd1+4], %r2;\n", "");
    assert_string_equal(merged(edit, other_constant(base)), renumbered(other_constant(edit)));
    assert_string_equal(merged(edit, edit), renumbered(edit));
    assert_holds(merge(base, edit, edit).unproven, "is gone");
}

TEST(white_space_is_no_change_and_comments_stay)
{
    const char *now = other_constant(base);
    assert_string_equal(clean(with(base, ", ", " ,\t"), now), renumbered(now));
    assert_holds(merged(with(base, "77;", "77; // mine"), now), "// mine\nxor.b32 %r5, %r3, 78;");
}

TEST(a_hint_is_placed_on_another_offset)
{
    const char *now = with(base, "[%rd1];", "[%rd1+8];");
    assert_holds(merged(with(base, "ld.global", "ld.global.L2::128B"), now),
                 "ld.global.L2::128B.u32 %r3, [%rd1+8];");
}

TEST(the_edits_own_names_do_not_collide)
{
    const char *edit = after(with(base, "%r<6>", "%r<7>"), "%r1, 3;",
                             "mov.u32 %r6, %r2;\n{ .reg .b32 %r4; mov.u32 %r4, %r2; }\n$L__BB4_9:");
    const char *text = merged(edit, with(base, "%r<6>", "%r<9>"));
    assert_holds(text, ".reg .b32 %r<10>;");
    assert_holds(text, "mov.u32 %r9, %r4;\n{ .reg .b32 %r4_own; mov.u32 %r4_own, %r4; }\n$L__BB4_9_own:");
}

TEST(a_range_is_declared_once_and_as_long_as_it_is_needed)
{
    const char *edit =
        after(after(base, "%rd<2>;", ".reg .f32 %f<2>;"), "%r1, 3;", "mov.f32 %f1, 0f00000000;");
    const char *text = merged(edit, after(base, "%p<2>;", ".reg .f32 %f<4>;"));
    assert_holds(text, "%p<2>;\n.reg .f32 %f<5>;\n.reg .b32 %r<6>;\n.reg .b64 %rd<2>;\nld");
    assert_holds(text, "mov.f32 %f4,");
    assert_holds(merged(edit, after(base, "%p<2>;", ".reg .b16 %f<4>;")), ".reg .f32 %f_own<2>;");
    const char *old = after(base, "%rd<2>;", ".reg .f32 %f<1>;");
    assert_holds(merge(old, edit, base).text, ".reg .f32 %f<2>;");
}

TEST(directives_merge_as_statements)
{
    const char *edit = with(base, ")\n{", ")\n.maxnreg 32\n{");
    const char *text = merged(edit, with(base, ")\n{", ")\n.maxntid 64, 1, 1\n{"));
    assert_holds(text, ")\n.maxnreg 32\n.maxntid 64, 1, 1\n{");
    assert_conflict(edit, with(edit, "maxnreg 32", "maxnreg 40"), "both sides added it");
}

TEST(a_conflict_is_whole_lines_with_the_new_names)
{
    const ThreeWay result = merge(base, with(base, "77", "79"), renumbered(other_constant(base)));
    assert_int_equal(result.conflicts, 1);
    assert_string_equal(result.text, with(renumbered(base), "xor.b32 %r5, %r3, 77;",
                                          "<<<<<<< your edit\nxor.b32 %r5, %r3, 79;\n"
                                          "||||||| compiler, before\n\t// not merged: both sides changed it\n"
                                          "xor.b32 %r5, %r3, 77;\n"
                                          "=======\nxor.b32 %r5, %r3, 78;\n>>>>>>> compiler, now"));
}

TEST(a_conflict_takes_whole_blocks)
{
    const char *edit = with(base, "0], %r3", "0], 1");
    const char *now = with(base, "param0+0", "param0+4");
    assert_conflict(edit, now, "<<<<<<< your edit\n{ // callseq 7, 0\n");
    assert_conflict(edit, now, "} // callseq 7\n>>>>>>> compiler, now\n");
}

TEST(what_cannot_be_placed_conflicts)
{
    const char *product = with(base, "%r1, 3;", "%r1, 5;");
    const char *fused = with(base, "mul.lo.s32 %r2, %r1, 3", "mad.lo.s32 %r2, %r1, 3, %r1");
    assert_conflict(product, fused, "replaced");
    assert_conflict(after(base, "77;", "st.shared.u32 [0], %r2;"), fused, "%r2 has no certain counterpart");
    const char *moved = after(with(base, "xor.b32 %r3, %r1, 77;\n", ""), "[%rd1];", "xor.b32 %r3, %r1, 77;");
    assert_conflict(moved, other_constant(base), "both sides changed it");
}

TEST(what_the_edit_removed_comes_back_if_new_code_reads_it)
{
    const char *chain = "mov.u32 %r4, 9;\nshl.b32 %r0, %r4, 2;\n";
    const char *old = with(base, "mul.lo.s32 %r2, %r1, 3;", str_concat(chain, "mul.lo.s32 %r2, %r1, %r0;"));
    const char *edit = with(with(old, chain, ""), "%r1, %r0;", "%r1, 36;");
    const ThreeWay result = merge(old, edit, with(old, "%r1, 77", "%r1, %r0"));
    assert_string_equal(result.text, with(with(old, "%r1, %r0;", "%r1, 36;"), "%r1, 77", "%r1, %r0"));
    assert_non_null(result.unproven);
    assert_string_equal(merge(old, edit, other_constant(old)).text, other_constant(edit));
}

TEST(a_removed_load_that_new_code_reads_is_a_conflict)
{
    const char *load = "ld.global.u32 %r4, [%rd1+8];\n";
    const char *old = with(base, "mul.lo.s32 %r2, %r1, 3;", str_concat(load, "mul.lo.s32 %r2, %r1, %r4;"));
    const char *edit = with(with(old, load, ""), "%r1, %r4;", "%r1, 36;");
    assert_holds(merge(old, edit, with(old, "%r1, 77", "%r1, %r4")).text,
                 "not merged: the compiler's new code reads %r4");
}

TEST(a_write_that_nothing_reads_any_more_is_a_conflict)
{
    const char *old = after(base, "%r1, 3;", "add.s64 %rd0, %rd1, 4;");
    const char *edit = after(old, "%rd1, 4;", "max.s32 %r2, %r2, 0;");
    const char *now = with(after(old, "%r1, 3;", "neg.s32 %r4, %r2;"), "4], %r2", "4], %r4");
    assert_holds(merge(old, edit, now).text, "no longer reads %r2 after this");
    now = with(after(old, "%rd1, 4;", "neg.s32 %r4, %r2;"), "4], %r2", "4], %r4");
    assert_holds(merge(old, edit, now).text, "max.s32 %r2, %r2, 0;\nneg.s32 %r4, %r2;");
}

TEST(any_part_of_a_function_can_be_read)
{
    for (size_t size = 0; size < sizeof base; size++) {
        const char *const parts[] = {str_copy(base, size), base + size};
        for (size_t i = 0; i < COUNT(parts); i++) {
            assert_int_equal(merge(base, parts[i], base).conflicts, 0);
            assert_int_equal(merge(parts[i], parts[i], base).conflicts, 0);
            assert_non_null(merge(base, other_constant(base), parts[i]).text);
        }
    }
}

static const char *long_function(const char *load, size_t first_register, int constant)
{
    Buffer text = {0};
    buffer_add(&text, ".entry k()\n{\n.reg .b32 %r<60000>;\n");
    for (size_t r = first_register; r < first_register + 50000; r += 2) {
        buffer_format(&text, "%s %%r%zu, [%%r0];\n", load, r + 1);
        const int factor = r == first_register + 25000 ? constant : 3;
        buffer_format(&text, "mad.lo.s32 %%r%zu, %%r%zu, %d, %%r%zu;\n", r + 2, r, factor, r + 1);
    }
    buffer_add(&text, "}");
    return buffer_text(&text);
}

// All its instructions look alike, so a quadratic step would take minutes.
TEST(a_long_function_merges)
{
    const ThreeWay result =
        merge(long_function("ld.u32", 2, 3), long_function("ld.cg.u32", 2, 3), long_function("ld.u32", 8, 5));
    assert_true(str_equal(result.text, long_function("ld.cg.u32", 8, 5)));
    assert_null(result.unproven);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_follows_the_numbering),
        cmocka_unit_test(changes_of_different_instructions_merge),
        cmocka_unit_test(white_space_is_no_change_and_comments_stay),
        cmocka_unit_test(a_hint_is_placed_on_another_offset),
        cmocka_unit_test(the_edits_own_names_do_not_collide),
        cmocka_unit_test(a_range_is_declared_once_and_as_long_as_it_is_needed),
        cmocka_unit_test(directives_merge_as_statements),
        cmocka_unit_test(a_conflict_is_whole_lines_with_the_new_names),
        cmocka_unit_test(a_conflict_takes_whole_blocks),
        cmocka_unit_test(what_cannot_be_placed_conflicts),
        cmocka_unit_test(what_the_edit_removed_comes_back_if_new_code_reads_it),
        cmocka_unit_test(a_removed_load_that_new_code_reads_is_a_conflict),
        cmocka_unit_test(a_write_that_nothing_reads_any_more_is_a_conflict),
        cmocka_unit_test(any_part_of_a_function_can_be_read),
        cmocka_unit_test(a_long_function_merges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
