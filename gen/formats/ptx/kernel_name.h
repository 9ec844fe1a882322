// The names by which people mean a function.
#pragma once

#include "base/list.h"

// A later one beats an earlier one.
typedef enum { MATCH_NONE, MATCH_PART, MATCH_PLAIN, MATCH_EXACT } NameMatch;

NameMatch name_match(const char *symbol, const char *wanted);
// The best among `symbols`.
NameMatch names_match(StrList symbols, const char *wanted);
// Without namespaces, template arguments and parameters.
const char *plain_name(const char *symbol);
// The shortest name that chooses `symbol` and none of `others`.
const char *distinct_name(const char *symbol, StrList others);
// Whether C++ source has a body for a function of this plain name, and names its namespaces.
bool text_defines(const char *source, const char *symbol);
bool is_template_kernel(const char *symbol);
// The name in an item's key.
const char *key_symbol(const char *key);
