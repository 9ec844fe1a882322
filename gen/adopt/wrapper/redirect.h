// The environment in which every way to find nvcc leads to the nvcc wrapper.
#pragma once

#include <stdbool.h>

// Changes this process's. A variable that names a toolkit still means that one afterwards.
bool redirect_to_wrapper(void);
