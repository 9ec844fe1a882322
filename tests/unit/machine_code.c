// Loops, diffs of machine code, and the pairing of kernels. diff.bats and view.bats test them on real code.
#include "unit.h"

#include "inspect/diff/text.h"
#include "inspect/view/profile.h"

// Labels end in a colon, and all else is indented.
static StrList code(const char *text)
{
    StrList lines = list_split(text, ";");
    EACH (line, lines)
        if (!str_ends(*line, ":"))
            *line = str_concat("    ", *line);
    return lines;
}

TEST(loops_nest_and_a_rare_path_is_none)
{
    const SassLoops loops =
        sass_loops(code(".L_x_0:;LDG.E R0, [R2];.L_x_1:;FFMA R0, R0, R0, 1;@P0 BRA `(.L_x_1);"
                        "@P1 BRA `(.L_x_0);@P2 BRA `(.L_x_3);.L_x_2:;EXIT;"
                        ".L_x_3:;MUFU.RCP R0, R0;BRA `(.L_x_2)"));
    assert_int_equal(loops.count, 2);
    assert_int_equal(loops.items[0].instructions, 4);
    assert_int_equal(loops.items[0].counts[KIND_GLOBAL], 1);
    assert_int_equal(loops.items[1].depth, 2);
    assert_int_equal(loops.items[1].counts[KIND_FLOAT], 1);
    assert_int_equal(instruction_kind("    @!P0 IMAD.MOV.U32 R1, RZ, RZ, 0x1"), KIND_MOVE);
    assert_int_equal(instruction_kind("    HGMMA.64x64x16.F32 R24, gdesc[UR4], R24"), KIND_TENSOR);
}

TEST(other_registers_are_hidden_and_other_numbers_and_jumps_are_not)
{
    const StrList before = code(".L_x_0:;FADD R1, R2, 1;.L_x_1:;FMUL R3, R1.reuse, 2;@P0 BRA `(.L_x_0)");
    CodeChange change;
    assert_true(code_change_find(
        before, code(".L_x_0:;FADD R5, R6, 1;.L_x_1:;FMUL R7, R5, 2;@P1 BRA `(.L_x_0)"), false, &change));
    assert_string_equal(code_change_hunks(&change, false), "");
    assert_int_equal(change.renumbered, 3);
    assert_true(code_change_find(
        before, code(".L_x_0:;FADD R5, RZ, 1;.L_x_1:;FMUL R7, R5, 3;@P1 BRA `(.L_x_1)"), false, &change));
    assert_int_equal(change.changed, 6);
    assert_holds(code_change_hunks(&change, false),
                 "@@ -1,5 +1,5 @@\n .L_x_0:\n-    FADD R1, R2, 1\n+    FADD R5, RZ");
    assert_holds(list_join(code_change_notes(&change), "\n"),
                 "loop .L_x_1: 3 → 2 instructions (float 2 → 1)");
}

TEST(a_module_id_is_no_part_of_a_name)
{
    assert_string_equal(symbol_without_module("_ZN33_GLOBAL__N__c03566c8_4_k_cu_table4anonEPfi"),
                        symbol_without_module("_ZN36_GLOBAL__N__0123abcd_4_k_cu_9f8e7d6c4anonEPfi"));
    assert_string_equal(symbol_without_module("__nv_static_25__0123abcd_4_k_cu_9f8e7d6c__Z1cPi"), "_Z1cPi");
    assert_string_equal(symbol_without_module("_Z4tileILi128ELi8EEvPf"), "_Z4tileILi128ELi8EEvPf");
}

static void add_kernel(SideKernels *kernels, const CodeImage *image, const char *name, const char *digest,
                       size_t registers, size_t spills)
{
    PUSH(kernels, {image, name, name, .code = digest, .data = ""});
    LAST(*kernels).figures[USAGE_REGISTERS] = registers;
    LAST(*kernels).figures[USAGE_SPILL_STORES] = spills;
}

TEST(the_worst_comes_first_and_a_move_is_no_change)
{
    const CodeImage a = {"app", "a.cu", .arch = "sm_90"};
    const CodeImage b = {"app", "b.cu", .arch = "sm_90"};
    SideKernels before = {0};
    SideKernels after = {0};
    const StrList names = LIST("better", "fatter", "moved", "spills", "went");
    EACH (name, names)
        add_kernel(&before, &a, *name, "old", 32, 8);
    add_kernel(&after, &a, "better", "new", 24, 0);
    add_kernel(&after, &a, "came", "new", 200, 0);
    add_kernel(&after, &a, "fatter", "new", 64, 8);
    add_kernel(&after, &b, "moved", "old", 32, 8);
    assert_true(kernels_check(kernels_diff(before, after)));
    add_kernel(&after, &a, "spills", "new", 32, 12);
    const KernelDiffs diffs = kernels_diff(before, after);
    StrList order = {0};
    EACH (diff, diffs)
        ADD(&order, diff_kernel(diff)->name);
    assert_list(order, "spills|fatter|better|came|went|moved");
    assert_int_equal(LAST(diffs).change, KERNEL_SAME);
    assert_false(kernels_check(diffs));
    assert_holds(error_text(), "spills (a.cu, sm_90) spills more: stores 8 → 12");
}

TEST(a_comment_fits_github)
{
    const CodeImage image = {"app", "a.cu", .arch = "sm_90"};
    SideKernels after = {0};
    for (size_t i = 0; i < 2000; i++)
        add_kernel(&after, &image, str_format("kernel_%zu", i), "", 32, 0);
    const BuildDiff diff = {"main", "now", kernels_diff((SideKernels){0}, after)};
    const char *text = diff_markdown(&diff, (FunctionChanges){0});
    assert_true(strlen(text) < 65536);
    assert_holds(text, "2000 kernels added");
    assert_holds(text, "more rows are left out");
}

TEST(samples_belong_to_instructions_by_their_distance_from_the_first)
{
    const Profile profile = profile_parse(
        "==PROF== Connected\n\"Kernel Name\",\"k(float *)\",\n"
        "\"Address\",\"Source\",\"# Samples\",\"stall_long_sb\",\"stall_wait\",\"stall_wait (Not Issued)\"\n"
        "\"0x7f0000100\",\"      LDG.E R0, [R2]\",\"3\",\"0\",\"3\",\"2\"\n"
        "\"0x7f0000110\",\"@P0   FADD R0, R0, 1\",\"1,200\",\"1,199\",\"1\",\"1\"\n",
        "\"CC\",\"dram__bytes.sum.per_second\"\n\"\",\"byte/s\"\n\"9.0\",\"2,500,000,000,000.5\"\n");
    assert_int_equal(profile_at(&profile, 16)->count, 1200);
    assert_int_equal(profile_at(&profile, 16)->stalls.count, 2);
    assert_string_equal(profile_at(&profile, 16)->stalls.items->reason, "long scoreboard");
    assert_null(profile_at(&profile, 32));
    assert_string_equal(profile.metrics.items->value, "2500.0 GB/s");
    assert_string_equal(profile.arch, "90");
    const SassListing same =
        sass_read("\n.text.k:\n/*0000*/ LDG.E R0, [R2] ;\n/*0010*/ @P0 FADD R0, R0, 1 ;\n", "k");
    const SassListing other =
        sass_read("\n.text.k:\n/*0000*/ LDG.E R0, [R2] ;\n/*0010*/ @P0 FMUL R0, R0, 1 ;\n", "k");
    assert_true(profile_fits(&profile, &same));
    assert_false(profile_fits(&profile, &other));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_nest_and_a_rare_path_is_none),
        cmocka_unit_test(other_registers_are_hidden_and_other_numbers_and_jumps_are_not),
        cmocka_unit_test(a_module_id_is_no_part_of_a_name),
        cmocka_unit_test(the_worst_comes_first_and_a_move_is_no_change),
        cmocka_unit_test(a_comment_fits_github),
        cmocka_unit_test(samples_belong_to_instructions_by_their_distance_from_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
