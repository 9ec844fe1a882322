// The module id, which the names of static and anonymous things hold. It differs between two builds of one
// source, and means nothing.
#pragma once

#include "base/str.h"

// Stands in for it in pins.
#define NEUTRAL_MODULE_ID "_00000000_4_x_cu_00000000"

// The first in `text`, or NULL.
const char *module_id_in(const char *text);
// `text` with `id` in place of its own, and the lengths in its mangled names put right.
const char *with_module_id(const char *text, const char *id);
