#include "cli/report.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/terminal.h"
#include "cli/options.h"
#include "inspect/report/checks.h"
#include "inspect/report/spills.h"
#include "inspect/report/table.h"
#include "workspace/workspace.h"

#include <stdio.h>

void report_print_table(ReportRows rows)
{
    fputs(report_table(rows, terminal_width(), terminal_has_colour()), stdout);
}

static ReportFilter filter_of(const Options *options)
{
    return (ReportFilter){options->operands, options->filter, options->query.arch};
}

// With a `prefix` for its targets, or NULL.
static ReportRows rows_of(const Workspace *workspace, const char *prefix)
{
    const ReportRows rows = report_rows(&workspace->folder.layout, workspace->units);
    if (!prefix)
        return rows;
    EACH (row, rows) {
        row->target = path_join(prefix, row->target);
        row->source_target = path_join(prefix, str_or(row->source_target, "."));
    }
    return rows;
}

// Adds to `all` and `targets`. Where there are several folders, targets are named from the working one.
static bool gather(const Options *options, bool is_one_of_many, ReportRows *all, StrList *targets)
{
    Workspace workspace;
    if (!workspace_open(&options->query, false, &workspace))
        return false;
    const char *prefix = is_one_of_many ? path_relative(workspace.folder.layout.root, workspace.start) : NULL;
    EACH (unit, workspace.units)
        ADD(targets, prefix ? path_join(prefix, unit->target) : unit->target);
    ReportRows rows = rows_of(&workspace, prefix);
    StrList uncounted = {0};
    const ReportFilter filter = filter_of(options);
    const ReportRows wanted = report_filter(rows, &filter);
    EACH (row, wanted)
        list_extend(&uncounted, row->uncounted);
    if (!spills_count(list_unique(uncounted)))
        return false;
    if (uncounted.count)
        rows = rows_of(&workspace, prefix);
    EACH (row, rows)
        PUSH(all, *row);
    return folder_enter(workspace.start);
}

static bool gather_all(const Options *options, ReportRows *all, StrList *targets)
{
    const StrList folders = workspace_wrapper_folders(&options->query);
    EACH (folder, folders) {
        Options narrowed = *options;
        narrowed.query.wrapper = *folder;
        if (!gather(&narrowed, folders.count > 1, all, targets))
            return false;
    }
    return folders.count || gather(options, false, all, targets);
}

bool command_report(const Options *options)
{
    ReportRows all = {0};
    StrList targets = {0};
    const ReportFilter filter = filter_of(options);
    if (!gather_all(options, &all, &targets) || !report_check_targets(&filter, targets))
        return false;
    const ReportRows rows = report_filter(all, &filter);
    if (options->json)
        fputs(json_pretty(report_json(rows)), stdout);
    else
        report_print_table(rows);
    fflush(stdout);
    if (!rows.count)
        note("%s", all.count ? "no kernel matches" : "no kernel has been built for a real architecture");
    const OptionNumber registers = options->max_registers;
    return report_check_limits(rows,
                               &(ReportLimits){registers.is_given, options->no_spills, registers.value});
}
