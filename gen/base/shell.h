// Words as a POSIX shell reads them. What is quoted here comes back unchanged from a shell, and from
// shell_split.
#pragma once

#include "base/list.h"
#include "base/map.h"

bool shell_is_plain(const char *word);
const char *shell_quote(const char *word) NEVER_NULL;
const char *shell_join(StrList words) NEVER_NULL;
// Splits one simple command. `$NAME` comes from `variables`, or stays as it is if that is NULL.
// False for an open quote, and, given `variables`, for all that only a shell can do.
bool shell_split(const char *line, const Map *variables, StrList *words);
