// The report's rows as text, and as JSON.
#pragma once

#include "base/json.h"
#include "inspect/report/rows.h"

// With a `width` other than 0, headings and names are shortened, and notes wrapped, to fit it.
const char *report_table(ReportRows rows, size_t width, bool has_colour);
cJSON *report_json(ReportRows rows);
