#include "cli/report.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/terminal.h"
#include "cli/workspace.h"
#include "report/spills.h"
#include "report/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool spills(const Row *row)
{
    return row->now[USAGE_SPILL_STORES] || row->now[USAGE_SPILL_LOADS];
}

static void print_json(Rows rows)
{
    cJSON *list = cJSON_CreateArray();
    EACH (row, rows) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "target", row->target);
        json_set_string(entry, "source", row->source);
        json_set_string(entry, "kernel", row->name);
        json_set_string(entry, "symbol", row->symbol);
        json_set_string(entry, "arch", row->arch);
        cJSON_AddBoolToObject(entry, "edited", row->is_edited);
        cJSON_AddBoolToObject(entry, "pinned", row->is_pinned);
        if (row->has_new_code)
            cJSON_AddTrueToObject(entry, "new_code");
        if (row->is_removed)
            cJSON_AddTrueToObject(entry, "not_linked");
        if (row->is_outdated)
            cJSON_AddTrueToObject(entry, "outdated");
        for (size_t i = 0; i < USAGE_COUNT; i++) {
            if (usage_is_spill(i) && row->spills_unknown)
                json_set(entry, usage_keys[i], cJSON_CreateNull());
            else
                json_set(entry, usage_keys[i], cJSON_CreateNumber((double)row->now[i]));
        }
        for (size_t i = 0; i < USAGE_COUNT; i++)
            if (row->before[i] != row->now[i])
                cJSON_AddNumberToObject(json_section(entry, "previous"), usage_keys[i],
                                        (double)row->before[i]);
    }
    fputs(json_pretty(list), stdout);
}

void report_print_table(Rows rows)
{
    fputs(report_table(rows, terminal_width(), terminal_has_colour()), stdout);
}

static bool check_limits(const Options *options, Rows rows)
{
    StrList faults = {0};
    StrList outdated = {0};
    EACH (row, rows) {
        if (row->is_outdated)
            ADD(&outdated, row->source);
        const char *kernel = str_format("%s (%s, %s)", row->name, row->source, row->arch);
        if (options->max_registers.is_given && row->now[USAGE_REGISTERS] > options->max_registers.value)
            ADD(&faults, str_format("%s uses %zu registers, more than %zu", kernel, row->now[USAGE_REGISTERS],
                                    options->max_registers.value));
        if (options->no_spills && spills(row))
            ADD(&faults, str_format("%s spills %zu bytes", kernel, row->now[USAGE_SPILL_STORES]));
        if (options->no_spills && row->spills_unknown)
            ADD(&faults, str_format("%s has a stack, and no ptxas output says whether it spills", kernel));
    }
    fflush(stdout);
    if (outdated.count) {
        const char *remark = str_format(
            "the figures of %s are out of date: the last build failed, or there has been none since a change",
            list_join(list_unique(outdated), ", "));
        if (options->max_registers.is_given || options->no_spills)
            ADD(&faults, remark);
        else
            warn("%s", remark);
    }
    return !faults.count || fail("%s", list_join(faults, "\ncuninja: error: "));
}

static bool is_named(const char *pattern, const char *target)
{
    return target && (str_equal(pattern, target) || glob_matches(pattern, target));
}

static bool names_any(const char *pattern, StrList targets)
{
    EACH (target, targets)
        if (is_named(pattern, *target))
            return true;
    return false;
}

static bool row_is_wanted(const Options *options, const Row *row)
{
    bool target_fits = !options->operands.count;
    EACH (name, options->operands)
        if (is_named(*name, row->target) || is_named(*name, row->source_target))
            target_fits = true;
    const bool name_fits =
        !options->filter || strstr(row->name, options->filter) || strstr(row->symbol, options->filter);
    return target_fits && name_fits && arch_is_wanted(options, row->arch);
}

// With a `prefix` for its targets, or NULL.
static Rows rows_of(const Workspace *workspace, const char *prefix)
{
    const Rows rows = report_rows(&workspace->folder.layout, workspace->units);
    if (!prefix)
        return rows;
    EACH (row, rows) {
        row->target = path_join(prefix, row->target);
        row->source_target = path_join(prefix, str_or(row->source_target, "."));
    }
    return rows;
}

// Adds to `all` and `targets`. Where there are several folders, targets are named from the working one.
static bool gather(const Options *options, bool is_one_of_many, Rows *all, StrList *targets)
{
    Workspace workspace;
    if (!workspace_open(options, false, &workspace))
        return false;
    const char *prefix = is_one_of_many ? path_relative(workspace.folder.layout.root, workspace.start) : NULL;
    EACH (unit, workspace.units)
        ADD(targets, prefix ? path_join(prefix, unit->target) : unit->target);
    Rows rows = rows_of(&workspace, prefix);
    StrList uncounted = {0};
    EACH (row, rows)
        if (row_is_wanted(options, row))
            list_extend(&uncounted, row->uncounted);
    if (!spills_count(list_unique(uncounted)))
        return false;
    if (uncounted.count)
        rows = rows_of(&workspace, prefix);
    EACH (row, rows)
        PUSH(all, *row);
    return folder_enter(workspace.start);
}

static bool gather_all(const Options *options, Rows *all, StrList *targets)
{
    const StrList folders = workspace_stand_in_folders(options);
    EACH (folder, folders) {
        Options narrowed = *options;
        narrowed.stand_in = *folder;
        if (!gather(&narrowed, folders.count > 1, all, targets))
            return false;
    }
    return folders.count || gather(options, false, all, targets);
}

bool command_report(const Options *options)
{
    Rows all = {0};
    StrList targets = {0};
    if (!gather_all(options, &all, &targets))
        return false;
    EACH (name, options->operands)
        if (!names_any(*name, targets))
            return fail("there is no target \"%s\" with device code", *name) ||
                   hint_nearest(list_unique(targets), *name);
    Rows rows = {0};
    EACH (row, all)
        if (row_is_wanted(options, row))
            PUSH(&rows, *row);
    if (options->json)
        print_json(rows);
    else
        report_print_table(rows);
    if (rows.count)
        return check_limits(options, rows);
    // A check of nothing must not pass.
    const char *nothing =
        all.count ? "no kernel matches" : "no kernel has been built for a real architecture";
    if (options->max_registers.is_given || options->no_spills)
        return fail("%s, so there is nothing to check", nothing);
    note("%s", nothing);
    return true;
}
