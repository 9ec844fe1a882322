// Which rows a report is about, and the limits that make it a check.
#pragma once

#include "inspect/report/rows.h"

typedef struct {
    StrList targets;         // names or patterns; none for all
    const char *text, *arch; // in the kernel's name, and such as "90"; NULL for any
} ReportFilter;

ReportRows report_filter(ReportRows rows, const ReportFilter *filter);
// Fails for a name or a pattern that fits none of `known`.
bool report_check_targets(const ReportFilter *filter, StrList known);

typedef struct {
    bool limits_registers, forbids_spills;
    size_t max_registers;
} ReportLimits;

// With a limit, it also fails where there is no figure to hold to it: no row, or one that is out of date.
bool report_check_limits(ReportRows rows, const ReportLimits *limits);
