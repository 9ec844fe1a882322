// What a command means when it is given in a sub-folder of its project.
#pragma once

#include "workspace/query.h"

// Sets `found_file` and `found_build` where they lie above the working folder, which stays as it is.
// With `takes_wrapper`, a nearer folder of the nvcc wrapper's comes first.
void upward_search(Query *query, bool takes_wrapper);
