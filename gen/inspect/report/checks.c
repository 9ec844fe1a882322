#include "inspect/report/checks.h"

#include "base/diag.h"
#include "base/glob.h"
#include "model/toolchain/names.h"

#include <string.h>

static bool names_any(StrList patterns, StrList targets)
{
    EACH (pattern, patterns)
        EACH (target, targets)
            if (str_equal(*pattern, *target) || glob_matches(*pattern, *target))
                return true;
    return false;
}

static bool is_wanted(const ReportRow *row, const ReportFilter *filter)
{
    if (filter->targets.count && !names_any(filter->targets, LIST(row->target, row->source_target)))
        return false;
    if (filter->text && !strstr(row->name, filter->text) && !strstr(row->symbol, filter->text))
        return false;
    return !filter->arch || str_equal(arch_number(row->arch), arch_number(filter->arch));
}

ReportRows report_filter(ReportRows rows, const ReportFilter *filter)
{
    ReportRows wanted = {0};
    EACH (row, rows)
        if (is_wanted(row, filter))
            PUSH(&wanted, *row);
    return wanted;
}

bool report_check_targets(const ReportFilter *filter, StrList known)
{
    EACH (name, filter->targets)
        if (!names_any(LIST(*name), known))
            return fail("there is no target \"%s\" with device code", *name) ||
                   hint_nearest(list_unique(known), *name);
    return true;
}

static void add_faults(const ReportRow *row, const ReportLimits *limits, StrList *faults)
{
    const char *kernel = str_format("%s (%s, %s)", row->name, row->source, row->arch);
    if (limits->limits_registers && row->now[USAGE_REGISTERS] > limits->max_registers)
        ADD(faults, str_format("%s uses %zu registers, more than %zu", kernel, row->now[USAGE_REGISTERS],
                               limits->max_registers));
    if (limits->forbids_spills && (row->now[USAGE_SPILL_STORES] || row->now[USAGE_SPILL_LOADS]))
        ADD(faults, str_format("%s spills %zu bytes", kernel, row->now[USAGE_SPILL_STORES]));
    if (limits->forbids_spills && row->spills_unknown)
        ADD(faults, str_format("%s has a stack, and no ptxas output says whether it spills", kernel));
}

bool report_check_limits(ReportRows rows, const ReportLimits *limits)
{
    const bool is_check = limits->limits_registers || limits->forbids_spills;
    StrList faults = {0};
    StrList outdated = {0};
    EACH (row, rows) {
        add_faults(row, limits, &faults);
        if (row->is_outdated)
            list_add_unique(&outdated, row->source);
    }
    if (is_check && !rows.count)
        return fail("there is nothing to check");
    const char *remark = str_format(
        "the figures of %s are out of date: the last build failed, or there has been none since a change",
        list_join(outdated, ", "));
    if (outdated.count && is_check)
        ADD(&faults, remark);
    else if (outdated.count)
        warn("%s", remark);
    return !faults.count || fail("%s", list_join(faults, "\ncuninja: error: "));
}
