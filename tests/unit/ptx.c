#include "unit.h"

#include "base/file.h"
#include "base/program.h"
#include "edits/changes/change.h"
#include "edits/changes/check.h"
#include "edits/changes/compose.h"
#include "formats/ptx/declaration.h"
#include "run/step/lambda_sources.h"

#include <stdio.h>

#define HEAD ".version 8.0\n.target sm_90\n"
#define TABLE ".global .b8 table[1] = {1};\n"
#define TEXT(name, byte) ".global .b8 " name "[2] = {" byte "};\n"
#define KERNEL(name, serial, string, value)                                                                  \
    ".entry " name "(.param .u64 p)\n{\n.local .b8 __local_depot" serial "[8];\nmov %a, " string             \
    ";\nmov %b, table;\n"                                                                                    \
    "$L__BB" serial "_1:\nmov %c, " value ";\n}\n"

static const char *const base = HEAD TABLE TEXT("$str", "65") KERNEL("mine", "0", "$str", "1");
static const char *const edited = HEAD TABLE TEXT("$str", "65") KERNEL("mine", "0", "$str", "2");
#define GROWN(value)                                                                                         \
    HEAD TABLE TEXT("$str", "66") TEXT("$str$1", "65") KERNEL("new", "0", "$str", "1")                       \
        KERNEL("mine", "1", "$str$1", value)

static Merged merged_from(const char *text, const char *compiled)
{
    Merged merged;
    assert_true(merge(&(MergeInput){"k.ptx", base, base, text, .compiled = compiled}, &merged));
    return merged;
}

TEST(generated_names_are_put_right)
{
    assert_string_equal(merged_from(edited, GROWN("1")).result->text.data, GROWN("2"));
}

TEST(an_edited_string_reaches_only_its_own_function)
{
    const Merged merged = merged_from(str_replace(base, "65", "66"), GROWN("1"));
    assert_list(changes_titles(merged.edited), "mine");
    assert_holds(merged.result->text.data, KERNEL("mine", "1", "$str", "1"));
    const char *text = merged_from(str_replace(base, "65", "67"), GROWN("1")).result->text.data;
    assert_holds(text, "[2] = {67};\n.entry mine");
    assert_holds(text, "mov %a, $str$edit_");
}

TEST(changed_code_or_data_makes_an_edit_stale)
{
    const StrList changed = LIST(GROWN("3"), str_replace(base, "65", "67"), str_replace(base, "{1}", "{2}"),
                                 str_replace(base, "mine", "renamed"));
    EACH (compiled, changed)
        assert_list(changes_titles(merged_from(edited, *compiled).stale_edits), "mine");
    const Merged caught_up = merged_from(edited, GROWN("2"));
    assert_int_equal(caught_up.stale_edits.count + caught_up.edited.count, 0);
}

TEST(white_space_is_no_edit)
{
    assert_int_equal(merged_from(str_replace(base, ", ", " ,\t"), GROWN("3")).stale_edits.count, 0);
}

TEST(line_information_comes_from_the_new_base)
{
    const char *compiled = str_replace(str_replace(base, "mov %c", ".loc 1 9 0\n$L__tmp4:\nmov %c"), "\n}\n",
                                       "\n$L__func_end0:\n}\n");
    assert_string_equal(merged_from(edited, compiled).result->text.data,
                        str_replace(compiled, "%c, 1", "%c, 2"));
}

TEST(pins_keep_additions_removals_and_comments)
{
    const char *made_with = "_0123abcd_4_k_cu_0123abcd";
    const char *read_with = "_4567cdef_4_k_cu_4567cdef";
    const PtxModule *before = ptx_parse("k", str_concat(base, ".func unused()\n{\n}\n"));
    const char *after =
        str_replace(edited, ".entry", str_format("// why\n.func helper%s()\n{\n}\n.entry", made_with));
    const NewPins pins = pins_of_changes(before, changes_between(before, ptx_parse("k", after)));
    Changes read = {0};
    EACH (pin, pins) {
        pin->flags = LIST("[]");
        const Pin *parsed = pin_parse("pin", pin_text(pin), read_with);
        assert_non_null(parsed);
        changes_extend(&read, parsed->changes);
    }
    assert_list(changes_titles(read), "mine|unused|helper_4567cdef_4_k_cu_4567cdef");
    const char *applied = changes_apply(before, read);
    assert_holds(applied, KERNEL("mine", "0", "$str", "2"));
    assert_holds(applied, str_format("// why\n.func helper%s()\n{\n}\n", read_with));
    assert_null(strstr(applied, "unused"));
    assert_null(
        pin_parse("pin", str_replace(pin_text(pins.items), ".entry mine", ".entry other"), read_with));
}

static bool suits_stub(const char *old, const char *now)
{
    return check_against_stub(ptx_parse("k", old), ptx_parse("k", now));
}

TEST(parameters_keep_their_sizes_and_offsets)
{
    const char *old = ".entry k(.param .u64 p, .param .u32 n, .param .align 4 .b8 s[16]) {}";
    const StrList same = LIST(str_replace(old, ".u64 p", ".b64 .ptr .global .align 16 q"),
                              str_replace(old, " .u64 p", ".u64.ptr.global.align 16 p"),
                              str_replace(old, ".u64 p", ".align 16 .b8 p[0x8]"),
                              str_replace(old, ".align 4 .b8 s[16]", ".f32 s[4]"),
                              str_replace(str_concat(".visible", old), "{", ".maxntid 128, 1, 1 {"));
    EACH (now, same)
        assert_true(suits_stub(old, *now));
    const StrList other = LIST(str_replace(old, ".u64 p", ".u64 p, .param .u32 q"),
                               str_replace(old, ".u64 p", ".u32.ptr.global p"),
                               str_replace(old, ".u64 p", ".u64 .ptr .align 8 p[2]"),
                               str_replace(old, ".align 4", ".align 16"), ".entry k {}", ".func k() {}");
    EACH (now, other)
        assert_false(suits_stub(old, *now));
}

TEST(a_variable_keeps_its_size_and_space_and_may_be_aligned_further)
{
    const char *old = ".global .align 4 .b8 t[16];";
    const StrList same =
        LIST(".global .align 16 .b8 t[16];", ".visible.global.v4.f32 t;", ".global .u32 t[2][2];",
             ".global .f16x2 t[4];", ".global .u64 t[] = {generic(x), 2};");
    EACH (now, same)
        assert_true(suits_stub(old, *now));
    const StrList other = LIST(".global .b8 t[16];", ".global .align 4 .b8 t[32];", ".const.u32 t[4];",
                               ".global .attribute(.managed) .u32 t[4];", ".extern.global.u32 t[4];",
                               ".global .u64 t[] = {1, 2, 3};");
    EACH (now, other)
        assert_false(suits_stub(old, *now));
}

static StrList keys_of(const char *text)
{
    StrList keys = {0};
    const PtxModule *module = ptx_parse("k", text);
    EACH (item, module->items)
        if (item->kind != ITEM_END)
            ADD(&keys, item->key);
    return keys;
}

TEST(directives_need_no_space_or_line_of_their_own)
{
    assert_list(keys_of(".version 8.0.target sm_90,\ndebug .address_size 64 .file 1 \"a.cu\", 1, 2 "
                        ".visible.global.u32 %n; .weak.entry k{}"),
                "directive .version|directive .target|directive .address_size|debug .file|variable %n|"
                "function k");
}

static const char *split(const char *text, const char *written)
{
    return with_split_declarations(ptx_parse("k", text), ptx_parse("k", written));
}

TEST(each_name_of_an_edited_declaration_gets_its_own)
{
    const char *text = ".global.u32 a = 1, // why\n  b[] = {1, 2}, c<2>;\n";
    assert_string_equal(split(text, ""), ".global.u32 a = 1; // why\n  .global.u32 b[] = {1, 2}; "
                                         ".global.u32 c0; .global.u32 c1;\n");
    assert_string_equal(split(text, text), text);
    assert_string_equal(split(base, ""), base);
}

static const char *digest_with(const char *source, const char *old, const char *now)
{
    assert_holds(source, old);
    return lambda_source_digest(bytes_of(str_replace(source, old, now)), "_Z4eachIZN2ns4StepC1EvEUliE_EvT_");
}

TEST(a_lambda_rests_on_the_definition_that_holds_it)
{
    const char *source = "# 1 \"/a/k.cu\"\nextern \"C\" { namespace ns {\n"
                         "void other() { each([] { return '}'; }); }\n"
                         "Step::Step() : a{1}, b{2} { check(\"/a/k.cu\", 3);\n"
                         "each([=] { small[0]++; }); each([=] { large[0]++; }); }\n"
                         "void last() { each([] { return 5; }); } } }\n";
    const char *digest = digest_with(source, "Step", "Step");
    assert_string_equal(digest_with(source, "'}'", "'{'"), digest);
    assert_string_equal(digest_with(source, "5", "6"), digest);
    assert_string_equal(digest_with(source, "/a/", "/b/"), digest);
    assert_string_equal(digest_with(source, ", 3);", ", 4); // why"), digest);
    assert_string_not_equal(
        digest_with(source, "small[0]++; }); each([=] { large", "large[0]++; }); each([=] { small"), digest);
    const char *library = str_replace(source, "k.cu\"\n", "k.cu\" 3\n");
    assert_string_equal(digest_with(library, "5", "6"), digest_with(library, "5", "5"));
    assert_string_not_equal(digest_with(library, "small", "large"), digest_with(library, "5", "5"));
    // Without the name, no definition can be ruled out.
    source = str_replace(source, "Step", "Alias");
    assert_string_not_equal(digest_with(source, "5", "6"), digest_with(source, "5", "5"));
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

// The system tests pass in what nvcc makes of real sources.
TEST(real_ptx_is_split_and_rejoined_unchanged)
{
    const StrList paths = environment_list("PTX_FILES", " ");
    StrList texts = LIST(
        GROWN("1"), ".global .b8 __unnamed_1[1] = {7};\n.global .b8 __unnamed_2[1] = {7};\n"
                    ".entry twins()\n{\n\tmov.u64 %rd1, __unnamed_1;\n\tmov.u64 %rd2, __unnamed_2;\n}\n");
    const size_t built_in = texts.count;
    EACH (path, paths)
        ADD(&texts, file_text(*path));
    EACH (text, texts) {
        const PtxModule *module = ptx_parse("k", *text);
        assert_non_null(module);
        Changes everything = {0};
        size_t kernels = 0;
        EACH (item, module->items) {
            assert_int_not_equal(item->kind, ITEM_OTHER);
            kernels += item->is_kernel;
            if (item->is_kernel)
                changes_add(&everything, &(Change){item->key, "", module, item, .comment = ""});
        }
        assert_int_equal(kernels, count_of(*text, ".entry "));
        assert_true(str_equal(with_strong_edits(module, (Changes){0}), *text));
        // Carried onto itself, with its line information taken off and put back, a kernel is as it was.
        assert_true(str_equal(changes_apply(module, everything), *text));
    }
    printf("rejoined %zu files\n", texts.count - built_in);
}

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_names_are_put_right),
        cmocka_unit_test(an_edited_string_reaches_only_its_own_function),
        cmocka_unit_test(changed_code_or_data_makes_an_edit_stale),
        cmocka_unit_test(white_space_is_no_edit),
        cmocka_unit_test(line_information_comes_from_the_new_base),
        cmocka_unit_test(pins_keep_additions_removals_and_comments),
        cmocka_unit_test(parameters_keep_their_sizes_and_offsets),
        cmocka_unit_test(a_variable_keeps_its_size_and_space_and_may_be_aligned_further),
        cmocka_unit_test(a_lambda_rests_on_the_definition_that_holds_it),
        cmocka_unit_test(directives_need_no_space_or_line_of_their_own),
        cmocka_unit_test(each_name_of_an_edited_declaration_gets_its_own),
        cmocka_unit_test(real_ptx_is_split_and_rejoined_unchanged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
