// Whether a binary needs a device link, and its edges.
#pragma once

#include "graph/closure.h"

// Sets the target's `device_link` file where there is one. With `even_if_covered`, archives' own do not
// count.
bool device_link_add(Builder *builder, const Target *target, const Closure *closure, bool even_if_covered,
                     StrList after);
