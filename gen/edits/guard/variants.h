// Whether a link keeps the code of each variant of a source.
#pragma once

#include "base/layout.h"

// Fails if two compiles of one source, in `targets`, give a kernel different code under one weak symbol.
bool variants_check(const Layout *layout, StrList targets);
