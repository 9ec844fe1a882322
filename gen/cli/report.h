// The table of `cuninja report`, for other commands to print.
#pragma once

#include "inspect/report/rows.h"

void report_print_table(ReportRows rows);
