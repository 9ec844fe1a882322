// Where the texts of sources part, and when sharing pays.
#include "unit.h"

#include "formats/ptx/module_id.h"
#include "run/share/groups.h"
#include "run/share/host_text.h"
#include "run/share/neutral_text.h"
#include "run/share/source_head.h"

#define ID "_0123abcd_4_x_cu_89abcdef"

static const size_t large = LEAST_SHARED_SIZE;

static const char *padding(void)
{
    Buffer text = {0};
    while (text.size < large)
        buffer_add(&text, "extern int padding;\n");
    return buffer_text(&text);
}

static const char *directives_of(const char *source)
{
    const SourceHead head = source_head_read(bytes_of(source));
    StrList found = {0};
    EACH (directive, head.directives)
        ADD(&found, str_format("%zu %.*s", directive->line, (int)directive->text.size, directive->text.data));
    return list_join(found, "|");
}

static void a_head_has_only_simple_directives(void **state)
{
    (void)state;
    assert_string_equal(directives_of("\xef\xbb\xbf/* a\n#include <no>\n*/\r\n #  include <a> // "
                                      "b\r\n#define X 1\nint x;\n#include <c>\n"),
                        "4 #  include <a>|5 #define X 1");
    const StrList others =
        LIST("// joined \\\n#include <a>\n", "// joined ?\?/\n#include <a>\n", "#include NAME\n",
             "#include_next <a>\n", "#include <a> /* open\n*/\n", "#include <a> more\n",
             "#define X R\"(\n)\"\n", "#define X 1 /* open\n*/\n", "#if 0\n#include <a>\n",
             "// old\rint x;\n#include <a>\n", "/*\n*/ #include <a>\n", "#include <a>");
    EACH (source, others)
        assert_string_equal(directives_of(*source), "");
}

static void the_output_gets_the_lines_of_the_source(void **state)
{
    (void)state;
    const SourceHead head = source_head_read(
        bytes_of("\n\n#include <a>\n#include <a>\n\n\n\n\n\n\n\n\n#include <b>\n\nint x;\n"));
    const Bytes output = bytes_of(
        "# 0 \"X\"\n# 1 \"X\"\n# 1 \"a\" 1\nint a;\n# 2 \"X\" 2\n\n# 1 \"b\" 1\n# 4 \"X\" 2\n" HOLDING_LINE
        "# 1 \"k\"\n# 15 \"k\"\nint x;\n");
    Pieces restored = {0};
    assert_true(source_head_restore(&head, 3, "X", "k", output, &restored));
    assert_string_equal(pieces_join(restored).data,
                        "# 0 \"k\"\n# 1 \"k\"\n\n\n# 1 \"a\" 1\nint a;\n# 4 \"k\" 2\n"
                        "# 13 \"k\"\n# 1 \"b\" 1\n# 14 \"k\" 2\n\nint x;\n");
    assert_false(source_head_restore(&head, 3, "X", "k", pieces_join(restored), &restored));
}

static const char *last_hash(const char *name, const char *before, const char *header)
{
    const char *text = str_format("# 0 \"%s\"\n%s# 1 \"a.h\" 1\n%s%s# 9 \"%s\" 2\nint own;\n", name, before,
                                  padding(), header, name);
    const SharePoints points = neutral_text_make(bytes_of(text), name, "alias").points;
    return points.count ? LAST(points).hash : "none";
}

static void only_text_decides_a_group(void **state)
{
    (void)state;
    const char *hash = last_hash("k.cu", "", "");
    assert_string_not_equal(hash, "none");
    assert_string_equal(last_hash("other.cu", "# 1 \"other.cu\"\n\n\n# 1 \"other.h\" 1\n", ""), hash);
    assert_string_not_equal(last_hash("k.cu", "", "int more;\n"), hash);
    assert_string_equal(last_hash("k.cu", "# 1 \"k.cu\"\nint first;\n", ""), "none");
    assert_string_equal(last_hash("k.cu", "", "auto s = R\"x(\n# 1 \"in a string\"\n)x\";\n"), "none");
}

static HostText host_text(const char *header, const char *own)
{
    return host_text_make(bytes_of(str_format("# 1 \"k.cu\"\n#pragma GCC diagnostic ignored \"-Wown\"\n"
                                              "# 1 \"/a.h\"\n%s%s# 3 \"k.cu\"\n%s",
                                              padding(), header, own)),
                          ID);
}

static void a_precompiled_header_ends_where_nothing_is_open(void **state)
{
    (void)state;
    const StrList closed =
        LIST("", "namespace _GLOBAL__N_" ID " { char c = '{'; }\n", "#if 0\n{\n#pragma x\n#endif\n");
    EACH (header, closed)
        assert_int_equal(host_text(*header, "").points.count, 1);
    const StrList open = LIST("namespace n { int x;\n", "int\n", "#pragma GCC visibility push ( default )\n",
                              "#pragma pack ( 1 )\n", "#pragma GCC diagnostic error \"-Wall\"\n",
                              "#include <other>\n", str_format("int __nv_static_25_%s_x;\n", ID));
    EACH (header, open)
        assert_int_equal(host_text(*header, "").points.count, 0);
    assert_int_equal(host_text("", "#pragma GCC diagnostic pop\n").points.count, 0);
}

static void the_rest_repeats_the_pragmas_in_force(void **state)
{
    (void)state;
    const HostText text = host_text("#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wgone\"\n"
                                    "#pragma GCC diagnostic pop\n#pragma GCC diagnostic ignored \"-Wlate\"\n"
                                    "namespace _GLOBAL__N_" ID " {}\n",
                                    "int own;\n");
    assert_string_equal(
        strchr(host_text_rest(&text, text.points.items).data, '\n'),
        "\n#pragma GCC diagnostic ignored \"-Wown\"\n#pragma GCC diagnostic ignored \"-Wlate\"\n"
        "# 3 \"k.cu\"\nint own;\n");
    assert_list(host_text_flags(&text), "-Wno-own");
    assert_false(bytes_contain(pieces_join(host_text_header(&text, text.points.items)), ID));
}

static size_t choice_among(PointUse first, PointUse second, size_t start_cost, uint64_t memory)
{
    PointUses uses = {0};
    PUSH(&uses, first);
    PUSH(&uses, second);
    return point_to_use(uses, start_cost, memory);
}

static void work_starts_only_where_it_pays(void **state)
{
    (void)state;
    const PointUse unused = {10 * large, 0, WORK_NONE};
    const PointUse used = {8 * large, 1, WORK_NONE};
    const PointUse held = {8 * large, 1, WORK_THERE};
    assert_int_equal(choice_among(unused, unused, 0, UINT64_MAX), 2);
    assert_int_equal(choice_among(used, unused, 0, UINT64_MAX), 0);
    assert_int_equal(choice_among(used, unused, 0, large), 2);
    assert_int_equal(choice_among(used, unused, 3, UINT64_MAX), 2);
    assert_int_equal(choice_among(held, (PointUse){10 * large, 3, WORK_NONE}, 0, UINT64_MAX), 0);
    assert_int_equal(choice_among(held, (PointUse){10 * large, 4, WORK_NONE}, 0, UINT64_MAX), 1);
    assert_int_equal(choice_among((PointUse){large, 9, WORK_FAILED}, used, 0, UINT64_MAX), 2);
}

static void work_starts_before_the_last_small_headers(void **state)
{
    (void)state;
    PointUses uses = {0};
    const size_t sizes[] = {50, 96, 98, 99, 100};
    for (size_t i = 0; i < COUNT(sizes); i++)
        PUSH(&uses, {sizes[i] * large, 1, WORK_NONE});
    assert_int_equal(point_with_margin(uses, 4), 2);
    assert_int_equal(point_with_margin(uses, 1), 1);
    uses.items[2].work = WORK_THERE;
    assert_int_equal(point_with_margin(uses, 4), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_head_has_only_simple_directives),
        cmocka_unit_test(the_output_gets_the_lines_of_the_source),
        cmocka_unit_test(only_text_decides_a_group),
        cmocka_unit_test(a_precompiled_header_ends_where_nothing_is_open),
        cmocka_unit_test(the_rest_repeats_the_pragmas_in_force),
        cmocka_unit_test(work_starts_only_where_it_pays),
        cmocka_unit_test(work_starts_before_the_last_small_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
