// Which input the compiler made each recent version of a file's PTX from. cicc does not always make the same
// PTX of the same input, so this is how two such versions are known to be one.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// `compiled` is the path of the compiler's PTX, and `ptx` its next text.
bool compile_log_add(const Layout *layout, const char *compiled, const char *ptx, const char *input);
// The digests of the inputs that gave `ptx`, the latest last.
StrList compile_log_inputs(const Layout *layout, const char *compiled, const char *ptx);
