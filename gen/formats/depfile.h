// Depfiles, as compilers, assemblers and linkers write them.
#pragma once

#include "base/list.h"

typedef struct {
    const char *target; // as it is written, up to the colon; NULL if there is no rule
    StrList paths;      // the prerequisites of the first rule
} Depfile;

Depfile depfile_parse(const char *text);
// GNU ld escapes nothing, but gives each file an empty rule on a line of its own. These are their targets.
StrList depfile_empty_rules(const char *text);
// The paths from `first_with_rule` on also get an empty rule, as with -MP.
const char *depfile_text(Depfile depfile, size_t first_with_rule) NEVER_NULL;
// `path` as a depfile spells it.
const char *depfile_word(const char *path) NEVER_NULL;
