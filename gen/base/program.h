// Finding programs, and the environment that says where. A program that is found keeps its name, even if it
// is a link; one that is not is NULL, with no error recorded.
#pragma once

#include "base/list.h"

// The absolute path of `name`: from the working folder if it holds a slash, else from the list `search`.
const char *program_find(const char *name, const char *search);
// The same on PATH; NULL for a NULL `name`.
const char *program_on_path(const char *name);
const char *program_self(void) NEVER_NULL;

// The value of an environment variable, or NULL if it is unset or empty.
const char *environment_get(const char *name);
// The pieces of its value between any of `separators`.
StrList environment_list(const char *name, const char *separators);
bool environment_set(const char *name, const char *value);
