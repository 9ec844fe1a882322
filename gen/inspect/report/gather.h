// The report's rows for a project, which under the nvcc wrapper may have many folders.
#pragma once

#include "inspect/report/checks.h"
#include "workspace/query.h"

// All rows. Spills are counted for those that `filter` lets through. Fails if it names an unknown target.
// `binaries` gets the absolute paths of the programs and libraries that the builds have made.
bool report_gather(const Query *query, const ReportFilter *filter, ReportRows *all, StrList *binaries);
