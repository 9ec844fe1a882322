// What a command measured before its device code last changed.
#pragma once

#include "inspect/timing/statistics.h"

// Sets each `earlier` from the last run of `command` in the working folder that loaded other code than
// `modules`, and remembers this run. The memory is a cache, so a failure costs only the comparison.
void history_compare(StrList command, StrList modules, KernelTimes times);
