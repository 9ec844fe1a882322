#include "base/file.h"
#include "base/terminal.h"
#include "inspect/report/rows.h"
#include "inspect/report/table.h"
#include "model/unit/manifest.h"
#include "run/step/usage.h"
#include "watch/notes.h"
#include "watch/watched.h"

#include <stdio.h>
#include <string.h>

static ReportRows changed_rows(int64_t start, const Layout *layout, const Map *known, Map *kernels)
{
    const ReportRows all = report_rows(layout, manifest_read(layout, NULL));
    ReportRows rows = {0};
    EACH (row, all) {
        // An edit of which ptxas makes the same code gives a new row too.
        const char *mark = row->is_edited || row->is_pinned ? "by hand" : "";
        const char *key =
            list_join(LIST(layout->build, row->target, row->source, row->arch, row->symbol, mark), "\n");
        map_put(kernels, key, "");
        const bool is_new = known->count && !map_get(known, key);
        // The report goes on showing a change until the next one.
        const bool is_of_this_build = file_info(usage_path(row->cubin)).changed >= start;
        const bool has_changed = row->has_new_code || memcmp(row->before, row->now, sizeof row->now) != 0;
        if (!is_of_this_build || (!is_new && !has_changed))
            continue;
        // Spills need a stack, so ptxas need not be asked.
        if (!row->now[USAGE_STACK]) {
            row->spills_unknown = false;
            row->uncounted = (StrList){0};
        }
        PUSH(&rows, *row);
    }
    return rows;
}

bool changed_rows_print(Layouts layouts, int64_t start, int kernel_notes)
{
    const Map known = notes_read(kernel_notes);
    Map kernels = {0};
    EACH (layout, layouts) {
        FOLDER_VISIT(visit, layout->root);
        if (!file_exists(layout->build) || !visit.is_inside)
            continue;
        ReportRows rows = changed_rows(start, layout, &known, &kernels);
        StrList uncounted = {0};
        EACH (row, rows)
            list_extend(&uncounted, row->uncounted);
        if (uncounted.count && spills_count(list_unique(uncounted)))
            rows = changed_rows(start, layout, &known, &kernels);
        fputs(report_table(rows, terminal_width(), terminal_has_colour()), stdout);
    }
    return notes_write(kernel_notes, &kernels);
}
