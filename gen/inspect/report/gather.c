#include "inspect/report/gather.h"

#include "adopt/wrapper/history.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/report/rows.h"
#include "model/unit/products.h"
#include "workspace/workspace.h"

// With a `prefix` for its targets, or NULL.
static ReportRows rows_of(const Workspace *workspace, const char *prefix)
{
    const ReportRows rows = report_rows(&workspace->folder.layout, workspace->units);
    EACH (row, rows)
        row->cubin = path_join(workspace->folder.layout.root, row->cubin);
    if (!prefix)
        return rows;
    EACH (row, rows) {
        row->target = path_join(prefix, row->target);
        row->source_target = path_join(prefix, str_or(row->source_target, "."));
    }
    return rows;
}

static void add_binaries(const Workspace *workspace, StrList *binaries)
{
    const Layout *layout = &workspace->folder.layout;
    StrList paths = {0};
    const BuiltTargets products = products_read(layout);
    EACH (product, products)
        if (str_among(product->type, "executable shared static python"))
            ADD(&paths, product->output);
    EACH (unit, workspace->units)
        list_extend(&paths, history_links_of(layout, unit->target));
    EACH (path, paths)
        if (file_exists(*path))
            list_add_unique(binaries, path_join(layout->root, *path));
}

// Adds to the last three. Where there are several folders, targets are named from the working one.
static bool gather(const Query *query, const ReportFilter *filter, bool is_one_of_many, ReportRows *all,
                   StrList *targets, StrList *binaries)
{
    // A workspace enters its root.
    FOLDER_VISIT(visit, ".");
    Workspace workspace;
    if (!visit.is_inside || !workspace_open(query, false, &workspace))
        return false;
    const char *prefix = is_one_of_many ? path_relative(workspace.folder.layout.root, workspace.start) : NULL;
    EACH (unit, workspace.units)
        ADD(targets, prefix ? path_join(prefix, unit->target) : unit->target);
    add_binaries(&workspace, binaries);
    ReportRows rows = rows_of(&workspace, prefix);
    StrList uncounted = {0};
    const ReportRows wanted = report_filter(rows, filter);
    EACH (row, wanted)
        list_extend(&uncounted, row->uncounted);
    if (!spills_count(list_unique(uncounted)))
        return false;
    if (uncounted.count)
        rows = rows_of(&workspace, prefix);
    EACH (row, rows)
        PUSH(all, *row);
    return true;
}

bool report_gather(const Query *query, const ReportFilter *filter, ReportRows *all, StrList *binaries)
{
    StrList targets = {0};
    const StrList folders = workspace_wrapper_folders(query);
    EACH (folder, folders) {
        Query narrowed = *query;
        narrowed.wrapper = *folder;
        if (!gather(&narrowed, filter, folders.count > 1, all, &targets, binaries))
            return false;
    }
    return (folders.count || gather(query, filter, false, all, &targets, binaries)) &&
           report_check_targets(filter, targets);
}
