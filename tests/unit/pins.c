// Pins as text: what they hold, where they fit, and how they are carried on. No compiler runs here.
#include "unit.h"

#include "base/file.h"
#include "edits/changes/change.h"
#include "edits/changes/check.h"
#include "edits/changes/compose.h"
#include "edits/merge/rebase.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <stdlib.h>

#define HEAD ".version 8.0\n.target sm_90\n"
#define BODY(code) "\n{\n\t.reg .b32 %r<9>;\n\t" code ";\n\tret;\n}\n"
#define KERNEL(name, code) ".visible .entry " name "()" BODY(code)
#define FUNCTION(name, code) ".func " name "()" BODY(code)
#define SET(value) "mov.u32 %r1, " #value
#define ID "_0123abcd_4_k_cu_89abcdef"
#define PLAIN "[]"
#define DEBUG "[\"-g\"]"

static const char *const two = HEAD KERNEL("a", SET(11)) KERNEL("b", SET(22));

static const char *changed(const char *text, const char *from, const char *to)
{
    assert_holds(text, from);
    return str_replace(text, from, to);
}

static const PtxModule *parsed(const char *text)
{
    const PtxModule *module = ptx_parse("k.ptx", text);
    assert_non_null(module);
    return module;
}

static const Pin *read_back(const char *path, const char *text)
{
    const Pin *pin = pin_parse(path, text, ID);
    if (!pin)
        assert_string_equal(error_text(), "");
    return pin;
}

// Adds the pins of this edit, each written and read back.
static void add_pins(Pins *pins, const char *base, const char *edited, const char *flags, const char *target)
{
    const PtxModule *old = parsed(base);
    const NewPins made = pins_of_changes(old, changes_between(old, parsed(edited)));
    EACH (pin, made) {
        pin->flags = LIST(flags);
        pin->target = target;
        PUSH(pins, read_back(str_format("pin-%zu", pins->count), pin_text(pin)));
    }
}

static Pins pins_of(const char *base, const char *edited)
{
    Pins pins = {0};
    add_pins(&pins, base, edited, PLAIN, NULL);
    return pins;
}

// What the toolkit would say.
static struct {
    const char *input;             // of any module
    const char *alike[2];          // two texts that give the same machine code
    const char *under_other_flags; // the compiler's PTX; NULL if the flags explain all
} toolkit;

static StrList known_inputs(Evidence *evidence __attribute__((unused)),
                            const PtxModule *module __attribute__((unused)))
{
    return LIST(toolkit.input);
}

static bool are_alike(Evidence *evidence __attribute__((unused)), const char *a, const char *b,
                      bool is_kernel __attribute__((unused)))
{
    return toolkit.alike[0] &&
           tokens_equal(bytes_of(str_replace(a, toolkit.alike[0], toolkit.alike[1])), bytes_of(b));
}

static bool flags_explain(Evidence *evidence, const Pin *pin, const PtxModule *compiled)
{
    return !toolkit.under_other_flags ||
           pin_is_for_other_code(pin, parsed(toolkit.under_other_flags), compiled, evidence);
}

static Evidence toolkit_evidence = {known_inputs, are_alike, flags_explain};

// As in a fresh clone.
static Merged applied(Pins pins, const char *compiled, const char *flags)
{
    const MergeInput input = {
        "k.ptx", compiled, compiled, compiled, compiled, pins, .context = {flags, "{}", &toolkit_evidence}};
    Merged merged;
    if (!merge(&input, &merged))
        assert_string_equal(error_text(), "");
    return merged;
}

static Merged with_edit(const char *base, const char *text, const char *compiled)
{
    Merged merged;
    assert_true(merge(&(MergeInput){"k.ptx", base, base, text, .compiled = compiled}, &merged));
    return merged;
}

#define assert_titles(changes, joined) assert_list(changes_titles(changes), joined)

// `titles` are those of the edit's stale changes, and of its pins'.
static void assert_stale(const char *base, const char *edited, const char *compiled, const char *titles)
{
    assert_titles(with_edit(base, edited, compiled).stale_edits, titles);
    assert_titles(applied(pins_of(base, edited), compiled, PLAIN).stale_pins, titles);
}

TEST(each_function_has_its_own_pin_with_its_base)
{
    const Pins pins = pins_of(two, changed(changed(two, "11", "77"), "22", "88"));
    assert_int_equal(pins.count, 2);
    const char *first = pin_text(pins.items[0]);
    assert_holds(first, KERNEL("a", SET(77)) "\n// cuninja-base\n" KERNEL("a", SET(11)));
    assert_null(strstr(first, ".entry b"));
    const Merged merged = applied(pins, changed(two, "22", "23"), PLAIN);
    assert_titles(merged.pinned, "a");
    assert_titles(merged.stale_pins, "b");
}

TEST(a_pins_name_follows_its_base_and_not_its_edit)
{
    const char *digest = pin_base_digest(pins_of(two, changed(two, "11", "77")).items[0]);
    assert_string_equal(pin_base_digest(pins_of(two, changed(two, "11", "78")).items[0]), digest);
    const char *neighbour = changed(two, "22", "23");
    assert_string_equal(pin_base_digest(pins_of(neighbour, changed(neighbour, "11", "77")).items[0]), digest);
    const char *other = changed(two, "11", "12");
    assert_string_not_equal(pin_base_digest(pins_of(other, changed(other, "12", "77")).items[0]), digest);
}

TEST(helpers_travel_with_each_kernel_that_needs_them)
{
    const char *base = HEAD KERNEL("a", SET(11)) KERNEL("b", SET(22)) KERNEL("c", SET(33));
    const char *edited = HEAD ".global .u32 table = 5;\n" FUNCTION("inner", "ld.global.u32 %r1, [table]")
        FUNCTION("outer", "call inner") KERNEL("a", "call outer") KERNEL("b", "call inner")
            KERNEL("c", SET(99));
    const Pins pins = pins_of(base, edited);
    assert_int_equal(pins.count, 3);
    assert_titles(pins.items[0]->changes, "table|inner|outer|a");
    assert_titles(pins.items[1]->changes, "table|inner|b");
    assert_titles(pins.items[2]->changes, "c");
    assert_string_equal(applied(pins, base, PLAIN).result->text.data, edited);
    // A pin that is skipped takes along what only it needs.
    assert_titles(applied(pins, changed(base, "11", "12"), DEBUG).pinned, "table|inner|b|c");
}

TEST(a_removed_callee_goes_with_its_caller)
{
    const char *base = HEAD FUNCTION("f", SET(5)) KERNEL("a", "call f");
    const Pins pins = pins_of(base, HEAD KERNEL("a", SET(5)));
    assert_int_equal(pins.count, 1);
    assert_titles(pins.items[0]->changes, "a|f");
    assert_null(strstr(applied(pins, base, PLAIN).result->text.data, ".func"));
}

TEST(the_base_covers_all_that_the_function_reaches)
{
    const char *base = HEAD ".global .u32 table = 41;\n.global .u32 other = 42;\n" FUNCTION(
        "inner", "ld.global.u32 %r1, [table+43]") FUNCTION("outer", "call inner;\n\t" SET(44))
        FUNCTION("apart", SET(45)) KERNEL("a", "call outer");
    const char *edited = changed(base, "call outer", SET(7));
    const StrList reached = LIST("41", "43", "44");
    EACH (number, reached)
        assert_stale(base, edited, changed(base, *number, "99"), "a");
    const StrList unreached = LIST("42", "45");
    EACH (number, unreached)
        assert_stale(base, edited, changed(base, *number, "99"), "");
    // So does all that only the edit names.
    assert_stale(base, changed(base, "call outer", "call apart"), changed(base, "45", "99"), "a");
}

TEST(a_forward_declaration_is_no_part_of_the_base)
{
    const char *base = HEAD FUNCTION("f", "call f") KERNEL("a", "call f;\n\t" SET(11));
    assert_stale(base, changed(base, "11", "77"), changed(base, HEAD, HEAD ".func f();\n"), "");
}

#define FIRST_LAMBDA "_Z4eachIZ2govEUliE_EvT_"
#define SECOND_LAMBDA "_Z4eachIZ2govEUliE0_EvT_"

TEST(the_base_covers_which_lambda_it_is)
{
    const char *base = HEAD KERNEL(FIRST_LAMBDA, SET(11));
    const char *edited = changed(base, "11", "77");
    const char *title = ptx_item_title(ptx_find(parsed(base), "function " FIRST_LAMBDA));
    assert_stale(base, edited, str_concat(base, KERNEL(SECOND_LAMBDA, SET(11))), title);
    assert_stale(base, edited, str_concat(base, KERNEL(SECOND_LAMBDA, SET(22))), "");
    assert_stale(base, edited, HEAD KERNEL(FIRST_LAMBDA, SET(22)) KERNEL(SECOND_LAMBDA, SET(11)), title);
    assert_true(names_lambda(FIRST_LAMBDA));
    assert_false(names_lambda("_Z6vecUlpPf"));
}

TEST(flags_decide_between_stale_and_skipped)
{
    const Pins pins = pins_of(two, changed(two, "11", "77"));
    assert_titles(applied(pins, two, DEBUG).pinned, "a");
    const StrList others = LIST(changed(two, "11", "12"), HEAD KERNEL("b", SET(22)));
    EACH (compiled, others) {
        assert_titles(applied(pins, *compiled, PLAIN).stale_pins, "a");
        const Merged merged = applied(pins, *compiled, DEBUG);
        assert_titles(merged.stale_pins, "");
        assert_titles(merged.pins.skipped, "a");
        assert_string_equal(merged.result->text.data, *compiled);
    }
}

TEST(other_flags_do_not_excuse_a_change_of_the_source)
{
    const Pins pins = pins_of(two, changed(two, "11", "77"));
    const char *changed_a = changed(two, "11", "12");
    const char *without_a = HEAD KERNEL("b", SET(22));
    const char *const cases[][3] = {{two, changed_a, ""},
                                    {changed_a, changed_a, "a"},
                                    {changed_a, without_a, ""},
                                    {without_a, without_a, "a"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        toolkit.under_other_flags = cases[i][0];
        assert_titles(applied(pins, cases[i][1], DEBUG).stale_pins, cases[i][2]);
    }
    toolkit.under_other_flags = NULL;
}

TEST(the_same_input_or_the_same_machine_code_is_the_same_base)
{
    const char *base =
        HEAD ".global .u32 table = 41;\n" KERNEL("a", "ld.global.u32 %r1, [table+11]") KERNEL("b", SET(22));
    const char *text = pin_text(pins_of(base, changed(base, "11", "77")).items[0]);
    Pins pins = {0};
    PUSH(&pins,
         read_back("pin", changed(text, "// cuninja-flags", "// cuninja-input one\n// cuninja-flags")));
    const char *now = changed(base, "11", "12");
    toolkit.input = "one";
    assert_titles(applied(pins, now, PLAIN).pinned, "a");
    toolkit.input = "two";
    assert_titles(applied(pins, now, PLAIN).stale_pins, "a");
    toolkit.input = NULL;
    toolkit.alike[0] = "12";
    toolkit.alike[1] = "11";
    assert_titles(applied(pins, changed(now, "22", "23"), PLAIN).pinned, "a");
    assert_titles(applied(pins, changed(now, "41", "42"), PLAIN).stale_pins, "a");
    toolkit.alike[0] = NULL;
}

TEST(of_two_pins_of_a_kernel_the_one_that_fits_applies)
{
    const char *fast = changed(two, "11", "12");
    Pins pins = pins_of(two, changed(two, "11", "77"));
    add_pins(&pins, fast, changed(two, "11", "88"), PLAIN, NULL);
    assert_holds(applied(pins, two, PLAIN).result->text.data, SET(77));
    const Merged merged = applied(pins, fast, PLAIN);
    assert_holds(merged.result->text.data, SET(88));
    assert_titles(merged.pins.spare, "a");
    assert_titles(merged.stale_pins, "");
    assert_int_equal(applied(pins, changed(two, "11", "13"), PLAIN).stale_pins.count, 2);
}

TEST(two_pins_that_apply_must_agree_unless_one_is_for_the_target)
{
    Pins pins = pins_of(two, changed(two, "11", "77"));
    add_pins(&pins, two, changed(two, "11", "77"), PLAIN, NULL);
    assert_titles(applied(pins, two, PLAIN).pinned, "a");
    add_pins(&pins, two, changed(two, "11", "88"), PLAIN, "app");
    assert_holds(applied(pins, two, PLAIN).result->text.data, SET(88));
    pins.count--;
    add_pins(&pins, two, changed(two, "11", "88"), PLAIN, NULL);
    assert_false(pins_sort(pins, parsed(two), (PinContext){.flags = PLAIN}, &(SortedPins){0}));
    assert_holds(error_text(), "pin-0 and pin-2 both apply");
}

static const char *with_string(const char *string)
{
    StrList bytes = {0};
    for (const char *c = string; *c; c++)
        ADD(&bytes, str_format("%d", *c));
    return str_format(HEAD ".global .align 1 .b8 $str[%zu] = {%s};\n%s", strlen(string) + 1,
                      list_join(bytes, ", "), KERNEL("a", "mov.u64 %rd1, $str;\n\t" SET(1111)));
}

TEST(the_folder_of_a_source_is_no_part_of_the_base)
{
    const char *base = with_string("/home/a/k.cu");
    const char *edited = changed(base, "1111", "7777");
    const char *elsewhere = with_string("/ci/work/k.cu");
    assert_string_equal(applied(pins_of(base, edited), elsewhere, PLAIN).result->text.data,
                        changed(elsewhere, "1111", "7777"));
    assert_stale(base, edited, with_string("/home/a/j.cu"), "a");
    base = with_string("on/off");
    assert_stale(base, changed(base, "1111", "7777"), with_string("in/off"), "a");
}

TEST(module_ids_are_exchanged_with_their_lengths)
{
    const char *longer = "_fedcba98_9_kernel_cu_76543210";
    const char *text = "_ZN36_GLOBAL__N_" ID "1kEv _ZN34_INTERNAL" ID "1tE __nv_static_25_" ID "__Z1kv";
    assert_string_equal(module_id_in(text), ID);
    assert_string_equal(with_module_id(text, longer),
                        str_format("_ZN41_GLOBAL__N_%s1kEv _ZN39_INTERNAL%s1tE __nv_static_30_%s__Z1kv",
                                   longer, longer, longer));
    assert_null(module_id_in("_Z9k_cu_testv _0123abcd_5_k_cu_89abcdef"));

    const char *base = HEAD KERNEL("_ZN36_GLOBAL__N_" ID "1kEv", SET(11));
    const char *pinned = pin_text(pins_of(base, changed(base, "11", "77")).items[0]);
    assert_null(strstr(pinned, ID));
    Pins pins = {0};
    PUSH(&pins, pin_parse("pin", pinned, longer));
    assert_string_equal(applied(pins, with_module_id(base, longer), PLAIN).result->text.data,
                        with_module_id(changed(base, "11", "77"), longer));
}

TEST(a_kernel_is_known_by_its_mangled_plain_or_partial_name)
{
    const char *symbol = "_ZN2ns4tileILi64EEEvPf";
    const char *sibling = "_ZN2ns4tileILi128EEEvPf";
    assert_int_equal(name_match(symbol, symbol), MATCH_EXACT);
    assert_int_equal(name_match(symbol, "void ns::tile<64>(float*)"), MATCH_EXACT);
    const StrList plain = LIST("tile", "ns::tile", "tile<64>", "ns::tile< 64 >");
    EACH (name, plain)
        assert_int_equal(name_match(symbol, *name), MATCH_PLAIN);
    assert_int_equal(name_match(symbol, "ile"), MATCH_PART);
    assert_int_equal(name_match(symbol, "tile<128>"), MATCH_NONE);
    assert_int_equal(name_match(symbol, "tile<64>(float *)"), MATCH_PART);
    assert_int_equal(name_match("_Z4gemmILi64EiEvPT0_", "gemm<64>"), MATCH_PART);
    assert_int_equal(name_match("_Z4gemmILi64EiEvPT0_", "gemm<6>"), MATCH_NONE);
    assert_true(text_defines("namespace ns { template <int N> void tile(float *p)\n{} }", symbol));
    const StrList others =
        LIST("namespace other { void tile(float *p) {} }", "namespace ns { void tile(float *); void f() {} }",
             "namespace ns { void f() { if (tile(0)) {} } }", "namespace ns { void tiles() {} }");
    EACH (text, others)
        assert_false(text_defines(*text, symbol));
    assert_int_equal(names_match(LIST("_Z6tile_2v", symbol), "tile"), MATCH_PLAIN);
    assert_string_equal(distinct_name(symbol, LIST(symbol, "_Z6tile_2v")), "tile");
    assert_string_equal(distinct_name(symbol, LIST(sibling)), "ns::tile<64>");
    assert_string_equal(distinct_name("_Z6scaledPf", LIST("_Z6scaledPi")), "_Z6scaledPf");
    assert_string_equal(distinct_name("_Z6scaledPf", LIST("scaled")), "_Z6scaledPf");
}

TEST(marks_are_set_read_and_lifted)
{
    const char *comment = with_mark(with_mark("// mine\n", MARK_STALE, "one"), MARK_KEPT, "");
    comment = with_mark(comment, MARK_STALE, "two");
    assert_list(mark_values(comment, MARK_STALE), "two");
    assert_int_equal(mark_values(comment, MARK_REPLACES).count, 0);
    assert_string_equal(without_marks(without_marks(comment, MARK_STALE), MARK_KEPT), "// mine\n");
}

TEST(a_line_in_a_comment_is_no_conflict)
{
    const char *edited = changed(two, SET(11), "/* Faster\n==========\n*/ " SET(77));
    assert_titles(with_edit(two, edited, two).conflicts, "");
    assert_string_equal(applied(pins_of(two, edited), two, PLAIN).result->text.data, edited);
    assert_titles(with_edit(two, changed(two, SET(11), "\n=======\n" SET(77)), two).conflicts, "a");
}

TEST(a_stale_mark_holds_until_its_base_is_back)
{
    const char *now = changed(two, "11", "12");
    const char *marked = str_concat(mark_line(MARK_STALE, "old"), ".visible .entry a");
    const char *text = changed(changed(two, "11", "77"), ".visible .entry a", marked);
    MergeInput input = {"k.ptx", now, now, text, .compiled = now};
    map_put(&input.old_bases, "old", parsed(two));
    Merged merged;
    assert_true(merge(&input, &merged));
    assert_titles(merged.stale_edits, "a");
    input.compiled = two;
    assert_true(merge(&input, &merged));
    assert_string_equal(merged.result->text.data, changed(two, "11", "77"));
}

static const char *limits(const char *base, const char *edited, bool is_relocatable)
{
    const Merged merged = with_edit(base, edited, base);
    return list_join(warnings_of_changes(&merged, is_relocatable), "|");
}

TEST(edits_that_cannot_take_effect_are_named)
{
    const char *base =
        HEAD ".const .u32 table = 41;\n" FUNCTION("called", SET(42)) ".visible " FUNCTION("uncalled", SET(43))
            KERNEL("a", "call called;\n\t" SET(44));
    assert_holds(limits(base, changed(base, "41", "99"), false), "table has another value");
    assert_holds(limits(base, changed(base, "42", "99"), false), "callers that inlined it");
    assert_holds(limits(base, changed(base, "43", "99"), false), "nothing calls uncalled");
    assert_holds(limits(base, changed(base, "43", "99"), true), "callers that inlined it");
    assert_holds(limits(base, str_concat(base, FUNCTION("mine", SET(1))), true), "nothing calls mine");
    assert_string_equal(limits(base, changed(base, "44", "99"), false), "");

    const char *managed = HEAD ".global .attribute(.managed) .align 4 .b8 table[16];\n";
    assert_false(check_against_stub(parsed(managed), parsed(changed(managed, "[16]", "[4]"))));
    assert_true(check_against_stub(parsed(managed), parsed(changed(managed, "];", "] = {1};"))));
}

TEST(white_space_is_no_edit_in_a_comment_either)
{
    const char *base = HEAD "\t// .globl\ta\n" KERNEL("a", SET(11) "; // the\tvalue\n\t" SET(22));
    assert_titles(with_edit(base, changed(base, "\t", "    "), base).edited, "");
}

#define LOADS(name, load, factor)                                                                            \
    ".visible .entry " name "(\n\t.param .u64 " name "_param_0\n)\n{\n\t.reg .b32 %r<3>;\n\t.reg .b64 "      \
    "%rd<2>;\n\tld.param.u64 %rd1, [" name "_param_0];\n\t" load                                             \
    " %r1, [%rd1];\n\tmul.lo.s32 %r2, %r1, " factor ";\n\tst.global.u32 [%rd1+4], %r2;\n\tret;\n}\n"

static const char *names_of(PtxItems items)
{
    StrList names = {0};
    EACH (item, items)
        ADD(&names, (*item)->name);
    return list_join(names, "|");
}

// The stale pin, carried onto the one function that it can have become.
static const char *rebased_text(const char *base, const char *edited, const char *now)
{
    const Merged merged = applied(pins_of(base, edited), now, PLAIN);
    assert_int_equal(merged.stale_pins.count, 1);
    const PtxItems targets = rebase_targets(merged.stale_pins.items, merged.compiled, NULL, &(Map){0});
    assert_int_equal(targets.count, 1);
    Change rebased;
    assert_true(rebase(merged.stale_pins.items, merged.compiled, targets.items[0], &rebased));
    return item_for_reading(rebased.module, rebased.item, "");
}

TEST(a_stale_pin_is_carried_onto_new_code_and_a_new_name)
{
    const char *base = HEAD LOADS("_Z1aPi", "ld.global.u32", "3");
    const char *edited = HEAD LOADS("_Z1aPi", "ld.global.nc.u32", "3");
    assert_string_equal(rebased_text(base, edited, HEAD LOADS("_Z1aPi", "ld.global.u32", "5")),
                        LOADS("_Z1aPi", "ld.global.nc.u32", "5"));
    assert_string_equal(rebased_text(base, edited, HEAD LOADS("_Z1bPi", "ld.global.u32", "5")),
                        LOADS("_Z1bPi", "ld.global.nc.u32", "5"));
}

TEST(a_renamed_kernel_is_sought_by_its_code_and_then_by_its_plain_name)
{
    const char *base = HEAD LOADS("_Z1aPi", "ld.global.u32", "3");
    const Change *change = pins_of(base, changed(base, "ld.global", "ld.global.nc")).items[0]->changes.items;
    const char *now = HEAD LOADS("_Z1bPi", "ld.global.u32", "3") LOADS("_Z1aPj", "ld.global.u32", "5")
        LOADS("_Z1cPi", "ld.global.u32", "6") LOADS("_Z1dPi", "ld.global.u32", "7") FUNCTION("f", SET(1));
    Map taken = {0};
    assert_string_equal(names_of(rebase_targets(change, parsed(now), NULL, &taken)), "_Z1bPi");
    map_add(&taken, "function _Z1bPi");
    assert_string_equal(names_of(rebase_targets(change, parsed(now), NULL, &taken)), "_Z1aPj");
    map_add(&taken, "function _Z1aPj");
    assert_string_equal(names_of(rebase_targets(change, parsed(now), NULL, &taken)), "_Z1cPi|_Z1dPi");
    const PtxModule *earlier = parsed(str_concat(base, LOADS("_Z1cPi", "ld.global.u32", "6")));
    assert_string_equal(names_of(rebase_targets(change, parsed(now), earlier, &taken)), "_Z1dPi");
}

TEST(an_edit_that_may_hold_a_copy_of_a_changed_callee_is_a_proposal)
{
    const char *base = HEAD FUNCTION("f", SET(41)) KERNEL("a", "call f;\n\tmov.u32 %r2, 11");
    const char *now = changed(base, "41", "42");
    assert_holds(rebased_text(base, changed(base, "call f", SET(41)), now), "proposal: f has changed");
    assert_string_equal(rebased_text(base, changed(base, "11", "77"), now),
                        KERNEL("a", "call f;\n\tmov.u32 %r2, 77"));
}

TEST(a_broken_pin_is_refused_with_its_line)
{
    const char *good = pin_text(pins_of(two, changed(two, "11", "77")).items[0]);
    const char *const cases[][3] = {
        {"pin 3", "pin 4", "pin:1:16: error: this pin's format is newer"},
        {"// cuninja-end", "", "cut short"},
        {"// cuninja-flags []\n", "", "lacks its base, its flags"},
        {"for function a", "for function b", "lacks its base, its flags"},
        {"cuninja-toolkit", "cuninja-tools", "pin:4:1: error: this line"},
        {"77;", "77; }", "braces of this change"},
        {"11;", "11; }", "braces of this base"},
        {"77;\n", "77;\n<<<<<<< HEAD\n", "pin:12:1: error: this pin holds a merge"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(pin_parse("pin", changed(good, cases[i][0], cases[i][1]), ID));
        assert_holds(error_text(), cases[i][2]);
    }
}

static const char *stored(const char *name)
{
    Bytes text;
    assert_true(file_load(str_concat("tests/data/pins/", name), &text));
    return text.data;
}

static void check_stored_pins(StrList names)
{
    const char *compiled = stored("compiled.ptx");
    Pins pins = {0};
    EACH (name, names) {
        PUSH(&pins, pin_parse(*name, stored(*name), module_id_in(compiled)));
        assert_non_null(LAST(pins));
    }
    const Merged merged = applied(pins, compiled, PLAIN);
    assert_titles(merged.stale_pins, "");
    assert_titles(changes_between(parsed(stored("edited.ptx")), merged.result), "");
    assert_true(applied(pins, changed(compiled, "{233,", "{234,"), PLAIN).stale_pins.count);
}

TEST(stored_pins_of_format_1_still_apply)
{
    check_stored_pins(LIST("format-1.ptx"));
}

TEST(stored_pins_of_format_2_still_apply_and_keep_their_names)
{
    const StrList names = folder_names("tests/data/pins/format-2");
    EACH (name, names) {
        *name = str_concat("format-2/", *name);
        assert_holds(*name, str_format(".%.8s.ptx", pin_base_digest(read_back(*name, stored(*name)))));
    }
    check_stored_pins(names);
}

static uint64_t random_state;

static size_t draw(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

typedef struct {
    Buffer base, edited;
    StrList callees, edited_callees;
} Drawn;

static const char *drawn_function(const char *heading, size_t number, StrList callees)
{
    Buffer text = {0};
    buffer_format(&text, "%s()\n{\n$L__BB%zu_1:\n\tmov.u32 %%r1, %zu;\n", heading, number, draw(1000));
    if (draw(2))
        buffer_format(&text, "\tmov.u64 %%rd1, $str$%zu;\n", draw(3));
    if (draw(3) == 0)
        buffer_format(&text, "\tld.global.u32 %%r2, [data%zu];\n", draw(2));
    if (callees.count && draw(2))
        buffer_format(&text, "\tcall %s;\n", callees.items[draw(callees.count)]);
    buffer_add(&text, "\tret;\n}\n");
    return buffer_text(&text);
}

static void draw_item(Drawn *drawn, size_t number)
{
    if (draw(4) == 0) {
        const char *helper = str_format("helper%zu", number);
        buffer_add(&drawn->edited, drawn_function(str_concat(".func ", helper), 99, drawn->edited_callees));
        ADD(&drawn->edited_callees, helper);
    }
    const bool is_kernel = draw(3);
    const char *name = str_format(draw(2) ? "f%zu" : "_ZN36_GLOBAL__N_" ID "2f%zuEv", number);
    const char *heading = str_concat(is_kernel ? ".entry " : ".func ", name);
    const char *original = drawn_function(heading, number, drawn->callees);
    buffer_add(&drawn->base, original);
    if (!is_kernel)
        ADD(&drawn->callees, name);
    const size_t fate = draw(8);
    if (fate == 0 && !is_kernel)
        return;
    if (fate == 1 || fate == 2)
        buffer_format(&drawn->edited, "// note %zu\n", number);
    buffer_add(&drawn->edited,
               fate >= 2 && fate < 6 ? drawn_function(heading, number, drawn->edited_callees) : original);
    if (!is_kernel)
        ADD(&drawn->edited_callees, name);
}

// Each item's code and comments, in any order; but a helper must come before all that call it.
static const char *meaning_of(const PtxModule *module)
{
    StrList parts = {0};
    EACH (item, module->items) {
        if (item->is_generated)
            continue;
        ADD(&parts, canonical_text(module, item));
        const PtxItems named = items_named_by(module, item);
        EACH (other, named)
            assert_true(*other < item);
        ADD(&parts, str_matches(str_copy(item->lead.data, item->lead.size), "// note") ? item->key : NULL);
    }
    list_sort(&parts);
    return list_join(parts, "\n");
}

TEST(seeded_pins_in_any_order_apply_as_their_edit_did)
{
    const char *data =
        HEAD ".global .b8 $str$0[2] = {65};\n.global .b8 $str$1[2] = {66};\n"
             ".global .b8 $str$2[2] = {67};\n.global .u32 data0 = 5;\n.global .u32 data1 = 6;\n";
    random_state = strtoull(str_or(getenv("CUNINJA_SEED"), "0"), NULL, 10);
    for (size_t round = 0; round < 300; round++) {
        Drawn drawn = {0};
        buffer_add(&drawn.base, data);
        const char *const data_edits[] = {data, data, changed(data, "{66}", "{68}"),
                                          changed(data, "= 6", "= 7")};
        buffer_add(&drawn.edited, data_edits[draw(COUNT(data_edits))]);
        for (size_t number = 0, count = 1 + draw(7); number < count; number++)
            draw_item(&drawn, number);
        const char *base = buffer_text(&drawn.base);
        const char *edited = buffer_text(&drawn.edited);
        const Pins pins = pins_of(base, edited);
        for (size_t i = pins.count; i > 1; i--) {
            const size_t other = draw(i);
            const Pin *moved = pins.items[other];
            pins.items[other] = pins.items[i - 1];
            pins.items[i - 1] = moved;
        }
        const Merged merged = applied(pins, base, PLAIN);
        assert_titles(merged.stale_pins, "");
        assert_string_equal(meaning_of(merged.result), meaning_of(parsed(edited)));
    }
}

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_has_its_own_pin_with_its_base),
        cmocka_unit_test(a_pins_name_follows_its_base_and_not_its_edit),
        cmocka_unit_test(helpers_travel_with_each_kernel_that_needs_them),
        cmocka_unit_test(a_removed_callee_goes_with_its_caller),
        cmocka_unit_test(the_base_covers_all_that_the_function_reaches),
        cmocka_unit_test(a_forward_declaration_is_no_part_of_the_base),
        cmocka_unit_test(the_base_covers_which_lambda_it_is),
        cmocka_unit_test(flags_decide_between_stale_and_skipped),
        cmocka_unit_test(other_flags_do_not_excuse_a_change_of_the_source),
        cmocka_unit_test(the_same_input_or_the_same_machine_code_is_the_same_base),
        cmocka_unit_test(of_two_pins_of_a_kernel_the_one_that_fits_applies),
        cmocka_unit_test(two_pins_that_apply_must_agree_unless_one_is_for_the_target),
        cmocka_unit_test(the_folder_of_a_source_is_no_part_of_the_base),
        cmocka_unit_test(module_ids_are_exchanged_with_their_lengths),
        cmocka_unit_test(a_kernel_is_known_by_its_mangled_plain_or_partial_name),
        cmocka_unit_test(marks_are_set_read_and_lifted),
        cmocka_unit_test(a_line_in_a_comment_is_no_conflict),
        cmocka_unit_test(a_stale_mark_holds_until_its_base_is_back),
        cmocka_unit_test(edits_that_cannot_take_effect_are_named),

        cmocka_unit_test(white_space_is_no_edit_in_a_comment_either),
        cmocka_unit_test(a_stale_pin_is_carried_onto_new_code_and_a_new_name),
        cmocka_unit_test(a_renamed_kernel_is_sought_by_its_code_and_then_by_its_plain_name),
        cmocka_unit_test(an_edit_that_may_hold_a_copy_of_a_changed_callee_is_a_proposal),
        cmocka_unit_test(a_broken_pin_is_refused_with_its_line),
        cmocka_unit_test(stored_pins_of_format_1_still_apply),
        cmocka_unit_test(stored_pins_of_format_2_still_apply_and_keep_their_names),
        cmocka_unit_test(seeded_pins_in_any_order_apply_as_their_edit_did)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
