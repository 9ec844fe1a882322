// C++ names as people write them.
#pragma once

#include "base/list.h"

// A symbol that is not mangled comes back as it is.
const char *demangle(const char *symbol);
// Each name in at most `width` columns, or whole if that is 0. Parameters go first, then namespaces, then
// template arguments from the inside out. Different names stay different, and equal ones equal. An omission
// is marked with "…", so pad the results by text_columns.
StrList short_names(StrList demangled, size_t width);
