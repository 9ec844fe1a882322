// GCC reports a header in a system folder by its real path, if that is shorter. The link through which it
// found the header is an input too, since it may be repointed.
#pragma once

#include "base/layout.h"

// The paths in `folders` that lead through a link to one of `headers`. `spellings`
// are the operands of #include, as far as they are known.
StrList header_aliases(const Layout *layout, StrList headers, StrList folders, StrList spellings);
