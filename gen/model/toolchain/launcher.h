// Host compilers that run another program, as mpicxx and ccache do. A variable or a file of their own can put
// another compiler behind them while they stay the same, so they are asked what they would run.
#pragma once

#include "base/list.h"

// True unless it is known to be GCC's or clang's own driver.
bool compiler_is_launcher(const char *compiler);
// A hash of its answer.
const char *launcher_identity(const char *launcher) NEVER_NULL;
// The include folders and the defines that it adds.
StrList launcher_header_flags(const char *launcher);
