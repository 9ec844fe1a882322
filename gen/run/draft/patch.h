// Putting some kernels from one PTX module into another of the same source.
#pragma once

#include "base/list.h"

// `base` with the `kernels` of `part`, and with what they need of it. NULL if they disagree with the other
// kernels on a function or a variable.
const char *ptx_with_kernels(const char *base, const char *part, StrList kernels);
// The first function or variable of `whole` that `draft` does not have the same, by its title; or NULL.
const char *ptx_first_difference(const char *whole, const char *draft);
