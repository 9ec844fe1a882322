// ptxas on several threads. Its code is the same, but it notes the option in the cubin, and makes some
// symbols earlier, in the order in which its threads ask for them. Both are undone here, so the cubin has the
// bytes of a run on one thread.
#pragma once

#include "base/list.h"

// Whether threads pay, and the result can be expected to be restored. `command` is ptxas and its flags.
bool split_compile_suits(StrList command, const char *ptx);
const char *split_compile_option(size_t free_cores) NEVER_NULL;
// Empty if the cubin holds something unknown. ptxas must then run again, without the option.
Bytes split_compile_restore(Bytes file, const char *ptx);
