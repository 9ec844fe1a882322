// `cuninja ptx status`, and the gate for CI.
#include "base/file.h"
#include "cli/options.h"
#include "inspect/report/status.h"
#include "workspace/selection.h"
#include "workspace/workspace.h"

#include <stdio.h>

static bool add_file(const Selection *selection, Editable *editable, void *status)
{
    (void)selection;
    return status_add_file(status, editable);
}

static void print_rows(const Status *status)
{
    EACH (row, status->rows) {
        printf("%-11s %s -- %s\n", row->state, row->subject, row->remark);
        EACH (fix, row->fixes)
            printf("%-11s %s\n", "", *fix);
    }
    fflush(stdout);
}

// The rows go into `list`, unless that is NULL.
static bool show_status(const Options *options, cJSON *list)
{
    Selection selection;
    if (!selection_open(&options->query, &selection))
        return false;
    const OrphanSearch found = selection_orphans(&selection);
    if (!found.orphans.count && !found.spares.count && !selection_require(&selection))
        return false;
    selection_keep_touched(&selection);
    if (!selection_refresh(&selection) || !selection_match_kernel(&selection, found.orphans))
        return false;
    Status status = {selection.search.layout, selection.workspace.units, selection.workspace.start,
                     .filter = selection_as_filter(&selection)};
    const bool ok = selection_each(&selection, add_file, &status);
    status_add_orphans(&status, found);
    status_add_ignored_pins(&status);
    if (list)
        status_add_json(&status, list);
    else
        print_rows(&status);
    if (ok && !status.rows.count)
        note("no hand edits, and no pins");
    return ok && (!options->check || status_check(&status));
}

// One list for all the builds that fit.
static bool print_json(Options options)
{
    StrList folders = {0};
    if (!folders_choose(&options.query, false, &folders))
        return false;
    cJSON *list = cJSON_CreateArray();
    bool ok = folders.count || show_status(&options, list);
    EACH (folder, folders) {
        FOLDER_VISIT(visit, ".");
        options.query.wrapper = *folder;
        ok = visit.is_inside && show_status(&options, list) && ok;
    }
    if (ok || cJSON_GetArraySize(list))
        fputs(json_pretty(list), stdout);
    fflush(stdout);
    return ok;
}

bool command_ptx_status(const Options *options)
{
    return options->json ? print_json(*options) : show_status(options, NULL);
}
