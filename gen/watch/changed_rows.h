// The rows of the report that a build has added or changed.
#pragma once

#include "inspect/report/rows.h"
#include "watch/watch.h"

#include <stdint.h>

// `start` is the build's, by the clock that dates files. `kernel_notes` holds the kernels of the build
// before, and gets this one's.
bool changed_rows_print(Layouts layouts, int64_t start, int kernel_notes, void (*print)(ReportRows rows));
