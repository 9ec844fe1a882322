// The parts of `cuninja verify` that need no GPU: the capture format, the types, and the comparison.
#include "unit.h"

#include "base/arena.h"
#include "inspect/replay/results.h"
#include "inspect/verify/buffers.h"
#include "inspect/verify/jitter.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

enum { REGION_SIZE = 64 };

typedef struct {
    const char *symbol;
    size_t regions, parameter_size;
    VEC(CapturePointer) pointers;
} Made;

// It has three parameters, and its first region is the variable `table`.
static Bytes capture_file(Made made)
{
    const CaptureLaunch launch = {
        .variable_count = 1, (uint32_t)made.regions, (uint32_t)made.pointers.count, 3};
    const uint32_t sizes[] = {(uint32_t)made.parameter_size, 8, 8};
    Buffer file = {0};
    Buffer index = {0};
    buffer_add_bytes(&file, arena_alloc(sizeof(CaptureHeader)), sizeof(CaptureHeader));
    buffer_add_bytes(&index, (const char *)&launch, sizeof launch);
    for (size_t i = 0; i < made.regions; i++) {
        const char *bytes = memset(arena_alloc(REGION_SIZE), (int)i, REGION_SIZE);
        const CaptureRegion region = {(i + 1) << 32, REGION_SIZE, file.size,
                                      .checksum = XXH3_64bits(bytes, REGION_SIZE)};
        buffer_add_bytes(&file, bytes, REGION_SIZE);
        buffer_add_bytes(&index, (const char *)&region, sizeof region);
    }
    EACH (pointer, made.pointers)
        buffer_add_bytes(&index, (const char *)pointer, sizeof *pointer);
    buffer_add_bytes(&index, (const char *)sizes, sizeof sizes);
    buffer_add_bytes(&index, arena_alloc(made.parameter_size + 16), made.parameter_size + 16);
    const StrList strings = LIST(made.symbol, "H100", "table");
    EACH (text, strings)
        buffer_add_bytes(&index, *text, strlen(*text) + 1);
    const CaptureHeader header = {CAPTURE_MAGIC, CAPTURE_VERSION, file.size, index.size,
                                  XXH3_64bits(index.data, index.size)};
    memcpy(file.data, &header, sizeof header);
    buffer_add_bytes(&file, index.data, index.size);
    return buffer_bytes(&file);
}

static void point(Made *made, uint32_t kind, uint32_t holder, uint64_t from, uint32_t region, uint64_t offset)
{
    PUSH(&made->pointers, {kind, holder, from, region, NO_TENSOR_TYPE, offset});
}

static bool is_whole(Bytes file)
{
    Capture capture;
    return capture_parse("c", file, &capture) && capture_check_memory("c", &capture);
}

TEST(a_capture_is_read_back)
{
    Made made = {"k", 2, .parameter_size = 24};
    point(&made, HELD_BY_PARAMETER, 1, 0, 1, 16);
    Capture capture;
    assert_true(capture_parse("c", capture_file(made), &capture));
    assert_string_equal(capture.gpu, "H100");
    assert_list(capture.variables, "table");
    assert_int_equal(capture.parameters.items[0].size, 24);
    assert_int_equal(capture.pointers.items[0].offset, 16);
    assert_int_equal(capture_region_bytes(&capture, 1).data[REGION_SIZE - 1], 1);
    assert_string_equal(size_text(capture_memory_size(&capture)), "128 B");
}

TEST(any_changed_byte_or_size_is_refused)
{
    Made made = {"k", 2, .parameter_size = 8};
    point(&made, HELD_BY_PARAMETER, 1, 0, 1, 0);
    const Bytes file = capture_file(made);
    assert_true(is_whole(file));
    for (size_t i = 0; i < file.size; i++) {
        char *copy = str_copy(file.data, file.size);
        assert_false(is_whole((Bytes){copy, i}));
        copy[i] ^= 4;
        assert_false(is_whole((Bytes){copy, file.size}));
    }
    assert_false(is_whole((Bytes){file.data, file.size + 1}));
    point(&made, HELD_BY_REGION, 2, 0, 1, 0);
    assert_false(is_whole(capture_file(made)));
    assert_holds(error_text(), "is damaged");
}

TEST(small_floats_have_their_values)
{
    assert_true(element_value(ELEMENT_F16, 0x3c01) == 1 + 0x1p-10);
    assert_true(element_value(ELEMENT_F16, 0x8001) == -0x1p-24);
    assert_true(element_value(ELEMENT_F16, 0x7bff) == 65504);
    assert_true(element_value(ELEMENT_F16, 0xfc00) == -INFINITY);
    assert_true(element_value(ELEMENT_E4M3, 0x7e) == 448);
    assert_true(isnan(element_value(ELEMENT_E4M3, 0x7f)));
    assert_true(element_value(ELEMENT_E5M2, 0x7b) == 57344);
    assert_int_equal(element_nudged(ELEMENT_F16, 0xbc00), 0xbe00);
    assert_int_equal(element_nudged(ELEMENT_F32, 0xff800000), 0xff800000);
    assert_string_equal(element_text(ELEMENT_I8, 0x80), "-128");
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        const double wide = element_value(ELEMENT_F32, bits << 16);
        assert_true(element_value(ELEMENT_BF16, bits) == wide ||
                    (isnan(wide) && isnan(element_value(ELEMENT_BF16, bits))));
    }
}

static const char *buffers_in(Made made, const char *body, StrList named)
{
    const char *text = str_format(".global .b8 table[64];\n.entry k(.param .align 8 .b8 p0[24], .param .u64 "
                                  "p1, .param .u64 p2)\n{\n%s\n}\n",
                                  body);
    const PtxModule *module = ptx_parse("k.ptx", text);
    PtxItems reached = {0};
    items_reach(module, ptx_find(module, "function k"), &(Map){0}, &reached);
    const KernelStores stores = kernel_stores(reached);
    Capture capture;
    NamedTypes types = {0};
    assert_true(capture_parse("c", capture_file(made), &capture) && named_types_parse(named, &types));
    const BufferViews views = buffers_of(&capture, &stores, types);
    StrList words = {0};
    EACH (view, views)
        if (view->region)
            ADD(&words, str_format("%s %s %zu-%zu%s", view->label, element_name(view->type), view->begin,
                                   view->end, view->is_output ? " out" : ""));
    return list_join(words, "|");
}

TEST(types_come_from_the_signature)
{
    assert_list(signature_types("_Z1kIN3c104HalfELi4EEvSt4pairIiPT_EPKS3_PPf"),
                "std::pair<int, c10::Half*>|c10::Half const*|float**");
    assert_list(signature_types("k"), "");
    // Two buffers share an allocation, as in PyTorch.
    Made made = {"_Z1kIN3c104HalfELi4EEvSt4pairIiPT_EPKS3_PPf", 3, .parameter_size = 24};
    point(&made, HELD_BY_PARAMETER, 1, 0, 1, 8);
    point(&made, HELD_BY_PARAMETER, 2, 0, 1, 32);
    point(&made, HELD_BY_REGION, 1, 48, 2, 0);
    assert_string_equal(buffers_in(made, "", LIST(NULL)),
                        "param_1 f16 0-32|param_2 u64 32-64|param_2[2] f32 0-64");
    assert_string_equal(buffers_in(made, "", LIST("param_2[2]=int", "1=bfloat16", "u8")),
                        "param_1 bf16 0-32|param_2 u8 32-64|param_2[2] s32 0-64");
    // A floating-point type for all leaves indices as they are.
    made.symbol = "_Z1kiPiPPv";
    assert_string_equal(buffers_in(made, "", LIST("f16")),
                        "param_1 s32 0-32|param_2 u64 32-64|param_2[2] f16 0-64");
    assert_holds(buffers_in(made, "", LIST("1=f16")), "param_1 f16");
    assert_false(named_types_parse(LIST("1=flaot"), &(NamedTypes){0}));
    assert_holds(error_text(), "flaot");
}

TEST(types_come_from_the_stores)
{
    Made made = {"k", 5, .parameter_size = 24};
    point(&made, HELD_BY_PARAMETER, 0, 8, 1, 0);
    point(&made, HELD_BY_PARAMETER, 0, 16, 2, 0);
    point(&made, HELD_BY_PARAMETER, 1, 0, 3, 0);
    point(&made, HELD_BY_PARAMETER, 2, 0, 4, 0);
    const char *body = "mov.b64 %p, p0; ld.param.v2.u64 {%a, %b}, [%p+8]; cvta.to.global.u64 %c, %a;\n"
                       ".loc 1 2 3\n"
                       "mad.wide.s32 %d, %i, 4, %c; { cvt.rn.bf16.f32 %h, %f; } mov.b32 %w, {%h, %h};\n"
                       "st.global.u32 [%d], %w; st.global.u32 [%d+4], 0;\n"
                       "@%q atom.global.add.noftz.f16x2 %o, [%b], %w;\n"
                       "ld.param.u64 %e, [p1]; st.global.f32 [%e], %f; st.global.u8 [%e+4], %h;";
    assert_string_equal(
        buffers_in(made, body, LIST(NULL)),
        "param_0+8 bf16 0-64 out|param_0+16 f16 0-64|param_1 bytes 0-64 out|param_2 bytes 0-64");
    assert_holds(buffers_in(made,
                            "ld.param.u64 %e, [p1]; add.s32 %n, %i, 1; st.global.u32 [%e], %n;"
                            "ld.param.u64 %f, [p2]; ld.global.u32 %w, [%e+4]; st.global.u32 [%f], %w;",
                            LIST("f16")),
                 "param_1 u32 0-64|param_2 f16");
    made.pointers.items[3].tensor_type = 9;
    assert_holds(buffers_in(made, "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%m, {0, 0}], [%s];",
                            LIST(NULL)),
                 "param_2 bf16");
}

static Pages pages_of(const void *bytes, size_t size)
{
    const char **pages = arena_alloc((size / PAGE_BYTES + 1) * sizeof *pages);
    const char *copy = str_copy(bytes, size);
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        pages[at / PAGE_BYTES] = copy + at;
    return pages;
}

// Runs have "|" between them, and their values a space.
static Runs runs_of(const char *text, size_t *size)
{
    Runs runs = {0};
    const StrList each = list_split(text, "|");
    EACH (run, each) {
        const StrList words = list_split(*run, " ");
        float *values = arena_alloc(*size = words.count * sizeof *values);
        for (size_t i = 0; i < words.count; i++)
            values[i] = strtof(words.items[i], NULL);
        PUSH(&runs, pages_of(values, *size));
    }
    return runs;
}

static BufferDifference compared(ElementType type, const char *other, const char *yours, Tolerance tolerance)
{
    BufferView view = {"b", .type = type};
    const Runs others = runs_of(other, &view.end);
    return buffer_compare(&view, others, runs_of(yours, &view.end), tolerance);
}

TEST(each_difference_has_its_outcome)
{
    static const struct {
        const char *other, *yours;
        Tolerance tolerance;
        Outcome outcome;
    } cases[] = {
        {"1 nan inf|1 nan inf", "1 nan inf|1 nan inf", {0, 0}, OUTCOME_IDENTICAL},
        {"0", "-0", {0, 0}, OUTCOME_DIFFERS},
        {"0 nan", "-0 -nan", {1e-9, 0}, OUTCOME_TOLERATED},
        {"100 0", "101 0", {0.01, 0}, OUTCOME_TOLERATED},
        {"100 0", "101 1e-9", {0.01, 0}, OUTCOME_DIFFERS},
        {"100 0", "102 1", {0.01, 1}, OUTCOME_TOLERATED},
        {"1", "nan", {1e308, 1e308}, OUTCOME_DIFFERS},
        {"nan", "1", {1, 1}, OUTCOME_DIFFERS},
        {"inf", "3e38", {1, 1}, OUTCOME_DIFFERS},
        {"1|1", "1|1.0001", {1, 1}, OUTCOME_RACE},
        {"1|1", "1.0001|1", {1, 1}, OUTCOME_RACE},
        {"1 5|1.00001 5", "0.99998 5|1 5.00001", {0, 0}, OUTCOME_NOISE},
        {"1 5|1.00001 5", "1 5|1 5.01", {0, 0}, OUTCOME_DIFFERS},
        {"1 5|1.00001 5", "1 nan", {0, 0}, OUTCOME_DIFFERS},
        {"1e9 1 1 1|1.00001e9 1.00001 1.00001 1.00001", "1e9 1 1 2", {0, 0}, OUTCOME_DIFFERS},
        {"1 2 3|3 1 2", "2 1 3", {0, 0}, OUTCOME_NOISE},
        {"1 2 3|3 1 2", "2 2 3", {0, 0}, OUTCOME_DIFFERS},
        {"1|2", "1", {0, 0}, OUTCOME_UNCHECKED},
        {"1|nan", "1", {0, 0}, OUTCOME_UNCHECKED},
        {"1|1.01", "1", {0.1, 0}, OUTCOME_TOLERATED},
        {"1|1.01", "1.02", {0.1, 0}, OUTCOME_TOLERATED},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Outcome outcome =
            compared(ELEMENT_F32, cases[i].other, cases[i].yours, cases[i].tolerance).outcome;
        assert_string_equal(str_format("%zu %s", i, outcome_names[outcome]),
                            str_format("%zu %s", i, outcome_names[cases[i].outcome]));
    }
    assert_int_equal(compared(ELEMENT_U32, "1", "1.0000001", (Tolerance){1, 1}).outcome, OUTCOME_DIFFERS);
}

TEST(a_difference_is_told_in_figures)
{
    const BufferDifference difference = compared(ELEMENT_F32, "1 2 100 4", "1 3 110 4", (Tolerance){0, 0});
    cJSON *result = result_for_launch(
        &(Capture){.symbol = "_Z1kPf", .launch = {{{2, 1, 1}, {32, 1, 1}, .shared = 8}, .number = 1}});
    result_add_buffer(result, &(BufferView){"param_0", .type = ELEMENT_F32}, &difference);
    Results results = {0};
    PUSH(&results, cJSON_Parse(json_text(result)));
    assert_string_equal(results_text(results, "HEAD", 0),
                        "k(float*)\n"
                        "  launch 1 (2/32, 8 B shared, 0 B): differs\n"
                        "    param_0 (f32): 2 elements differ, first [1]: 3, not 2\n"
                        "      largest error 10 absolute, 0.5 relative\n");
    assert_int_equal(results_outcome(results, "other"), OUTCOME_UNCHECKED);
}

// Whatever the type, the place of the page's end and the size of the last element.
TEST(any_flipped_bit_is_found)
{
    enum { SIZE = PAGE_BYTES + 21 };
    unsigned char *bytes = arena_alloc(SIZE);
    uint32_t seed = 1;
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)((seed = seed * 1664525 + 1013904223) >> 24);
    Runs other = {0};
    PUSH(&other, pages_of(bytes, SIZE));
    for (ElementType type = 0; type < ELEMENT_COUNT; type++)
        for (size_t at = PAGE_BYTES - 9; at < SIZE; at++) {
            const BufferView view = {"b", 0, PAGE_BYTES - 16, SIZE, PAGE_BYTES, .type = type};
            Runs yours = {0};
            bytes[at] ^= (unsigned char)(1 << at % 7);
            PUSH(&yours, pages_of(bytes, SIZE));
            bytes[at] ^= (unsigned char)(1 << at % 7);
            const BufferDifference difference = buffer_compare(&view, other, yours, (Tolerance){0, 0});
            assert_int_equal(difference.outcome, OUTCOME_DIFFERS);
            assert_int_equal(difference.elements, 1);
            assert_int_equal(difference.first + (int64_t)(PAGE_BYTES / element_size(type)),
                             at / element_size(type));
        }
}

// Two equal runs in pages of their own take the slow way.
TEST(the_quick_comparison_agrees_with_the_slow_one)
{
    enum { SIZE = 64 };
    const ElementType types[] = {ELEMENT_F16, ELEMENT_BF16, ELEMENT_F32};
    uint32_t seed = 1;
    for (size_t round = 0; round < 600; round++) {
        const BufferView view = {"b", .end = SIZE, .type = types[round / 200]};
        const Tolerance tolerance = {(double)(round % 3) * 0.1, (double)(round % 2)};
        unsigned char bytes[2][SIZE];
        for (size_t i = 0; i < SIZE; i++) {
            seed = seed * 1664525 + 1013904223;
            const unsigned char special[] = {0, 0x80, 0x7f, 0x7c, (unsigned char)(seed >> 24)};
            bytes[0][i] = special[(seed >> 8) % 13 < 4 ? (seed >> 8) % 13 : 4];
            const bool changes = i % element_size(view.type) == 0 || (seed >> 16) % 29 == 0;
            bytes[1][i] = bytes[0][i] ^ (changes ? (unsigned char)(1 << (seed >> 20) % 12) : 0);
        }
        Runs other = {0};
        Runs yours = {0};
        PUSH(&other, pages_of(bytes[0], SIZE));
        PUSH(&yours, pages_of(bytes[1], SIZE));
        const BufferDifference quick = buffer_compare(&view, other, yours, tolerance);
        PUSH(&yours, pages_of(bytes[1], SIZE));
        const BufferDifference slow = buffer_compare(&view, other, yours, tolerance);
        assert_true(quick.outcome == slow.outcome && quick.elements == slow.elements &&
                    quick.first == slow.first && quick.new_nans == slow.new_nans &&
                    quick.absolute == slow.absolute && quick.relative == slow.relative);
    }
}

static KernelCode code_of(const char *body)
{
    KernelCode code = {0};
    PUSH(&code.reached,
         ptx_find(ptx_parse("k.ptx", str_format(".entry k()\n{\n%s\n}\n", body)), "function k"));
    return code;
}

TEST(warps_are_delayed_where_barriers_have_changed)
{
    const KernelCode base = code_of("st.shared.u32 [%a], 1; bar.sync 0; ld.shared.u32 %b, [%a];");
    const KernelCode wider =
        code_of("st.shared.u32 [%a], 1; bar.sync 0; ld.shared.u32 %b, [%a]; ld.shared.u32 %c, [%a];");
    const KernelCode moved = code_of("st.shared.u32 [%a], 1; ld.shared.u32 %b, [%a]; bar.sync 0;");
    const KernelCode dropped = code_of("st.shared.u32 [%a], 1; ld.shared.u32 %b, [%a];");
    const KernelCode store = code_of("st.shared.u32 [%a], 1;");
    assert_false(barriers_differ(&base, &wider));
    assert_true(barriers_differ(&base, &moved));
    assert_true(barriers_differ(&base, &dropped));
    assert_false(barriers_differ(&store, &dropped));
    assert_true(
        str_matches(str_replace(with_jitter(base.reached.items[0]->text), "\n", ""),
                    "\\(\\)\\{ \\{.*nanosleep.*\\}st.shared.*bar.sync 0; \\{.*nanosleep.*\\} ld.shared"));
}

TEST(parameters_agree_in_size_and_kind)
{
    assert_true(parameters_agree(LIST("8i", "4f"), LIST("8", "4")));
    assert_false(parameters_agree(LIST("8i", "4f"), LIST("8i", "4i")));
    assert_false(parameters_agree(LIST("4"), LIST("48")));
    assert_false(parameters_agree(LIST("4"), LIST("4", "4")));
}

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_is_read_back),
        cmocka_unit_test(any_changed_byte_or_size_is_refused),
        cmocka_unit_test(small_floats_have_their_values),
        cmocka_unit_test(types_come_from_the_signature),
        cmocka_unit_test(types_come_from_the_stores),
        cmocka_unit_test(each_difference_has_its_outcome),
        cmocka_unit_test(a_difference_is_told_in_figures),
        cmocka_unit_test(any_flipped_bit_is_found),
        cmocka_unit_test(the_quick_comparison_agrees_with_the_slow_one),
        cmocka_unit_test(warps_are_delayed_where_barriers_have_changed),
        cmocka_unit_test(parameters_agree_in_size_and_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
