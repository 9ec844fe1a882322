// `cuninja report`.
#include "base/diag.h"
#include "base/terminal.h"
#include "cli/options.h"
#include "inspect/diff/repeats.h"
#include "inspect/report/gather.h"
#include "inspect/report/table.h"

#include <stdio.h>

bool command_report(const Options *options)
{
    ReportRows all = {0};
    const ReportFilter filter = {options->operands, options->filter, options->query.arch};
    StrList binaries = {0};
    if (!report_gather(&options->query, &filter, &all, &binaries))
        return false;
    const ReportRows rows = report_filter(all, &filter);
    const RepeatedKernels repeats = repeats_find(rows, all, binaries);
    if (options->json)
        fputs(json_pretty(report_json(rows)), stdout);
    else
        printf("%s%s", report_table(rows, terminal_width(), terminal_has_colour()),
               repeats_table(repeats, terminal_width()));
    fflush(stdout);
    if (!rows.count)
        note("%s", all.count ? "no kernel matches" : "no kernel has been built for a real architecture");
    const OptionNumber registers = options->max_registers;
    return report_check_limits(rows,
                               &(ReportLimits){registers.is_given, options->no_spills, registers.value});
}
