// nvcc's own ways of quoting.
#pragma once

#include "base/list.h"

// The words of an options file. False for an open quote.
bool nvcc_split_options_file(const char *text, StrList *words);
// The words of NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS. False for an open quote.
bool nvcc_split_variable(const char *text, StrList *words);
// The items of a list option's value, as nvcc's own parser leaves them.
StrList nvcc_value_items(const char *value);
// A value that nvcc's parser turns into `item`.
const char *nvcc_value_escape(const char *item);
