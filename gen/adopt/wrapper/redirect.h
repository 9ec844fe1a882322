// The environment in which every way to find nvcc leads to the stand-in.
#pragma once

#include <stdbool.h>

// Changes this process's. A variable that names a toolkit still means that one afterwards.
bool redirect_to_stand_in(void);
