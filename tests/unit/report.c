// The report's filters, limits and tables. report.bats tests the figures.
#include "unit.h"

#include "inspect/report/checks.h"
#include "inspect/report/table.h"

static ReportRow row_of(const char *target, const char *arch, const char *name, size_t registers)
{
    ReportRow row = {target, target, "k.cu", arch, str_concat("_Z", name), .name = name};
    row.now[USAGE_REGISTERS] = row.before[USAGE_REGISTERS] = registers;
    return row;
}

static ReportRows three_rows(void)
{
    ReportRows rows = {0};
    PUSH(&rows, row_of("gemm_1", "sm_80", "gemm", 64));
    PUSH(&rows, row_of("gemm_1", "sm_90", "gemm", 65));
    PUSH(&rows, row_of("app", "sm_90", "fill", 8));
    LAST(rows).source_target = "core";
    return rows;
}

static size_t count_of(ReportFilter filter)
{
    return report_filter(three_rows(), &filter).count;
}

TEST(rows_are_chosen_by_target_name_and_architecture)
{
    assert_int_equal(count_of((ReportFilter){0}), 3);
    assert_int_equal(count_of((ReportFilter){.targets = LIST("gemm_*")}), 2);
    assert_int_equal(count_of((ReportFilter){.targets = LIST("core")}), 1);
    assert_int_equal(count_of((ReportFilter){.text = "_Zgem", .arch = "90"}), 1);
    assert_false(report_check_targets(&(ReportFilter){.targets = LIST("app", "apq")}, LIST("app")));
    assert_holds(error_text(), "no target \"apq\"");
}

TEST(a_limit_names_each_kernel_that_breaks_it)
{
    const ReportRows rows = three_rows();
    assert_true(report_check_limits(rows, &(ReportLimits){true, true, 65}));
    rows.items[2].now[USAGE_SPILL_LOADS] = rows.items[2].now[USAGE_SPILL_STORES] = 4;
    assert_true(report_check_limits(rows, &(ReportLimits){true, false, 65}));
    assert_false(report_check_limits(rows, &(ReportLimits){true, true, 64}));
    assert_holds(error_text(), "gemm (k.cu, sm_90) uses 65 registers, more than 64\n"
                               "cuninja: error: fill (k.cu, sm_90) spills 4 bytes");
}

TEST(a_check_without_figures_fails)
{
    const ReportLimits no_spills = {.forbids_spills = true};
    assert_false(report_check_limits((ReportRows){0}, &no_spills));
    assert_true(report_check_limits((ReportRows){0}, &(ReportLimits){0}));
    ReportRows rows = three_rows();
    rows.items->is_outdated = true;
    assert_false(report_check_limits(rows, &no_spills));
    assert_holds(error_text(), "out of date");
    rows = three_rows();
    rows.items->spills_unknown = true;
    assert_false(report_check_limits(rows, &no_spills));
}

TEST(a_change_shows_in_the_table_and_in_json)
{
    json_use_arena();
    ReportRows rows = {0};
    PUSH(&rows, row_of("app", "sm_90", "fill", 32));
    rows.items->before[USAGE_REGISTERS] = 40;
    rows.items->is_edited = rows.items->spills_unknown = true;
    assert_string_equal(report_table(rows, 77, false),
                        "app: k.cu\n"
                        "  arch      regs  spills  stack  shared  const  instr  bytes  kernel\n"
                        "  sm_90       32       ?      0       0      0      0      0  fill  [edited]\n"
                        "            [registers 40 → 32]\n");
    const char *json = json_text(report_json(rows));
    assert_holds(json, "\"registers\":32,\"spill_stores\":null,");
    assert_holds(json, "\"previous\":{\"registers\":40}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_chosen_by_target_name_and_architecture),
        cmocka_unit_test(a_limit_names_each_kernel_that_breaks_it),
        cmocka_unit_test(a_check_without_figures_fails),
        cmocka_unit_test(a_change_shows_in_the_table_and_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
