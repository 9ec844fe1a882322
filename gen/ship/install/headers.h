// Which files of an include folder are installed.
#pragma once

#include "rules/package/plan.h"

// Adds an ENTRY_FILE for each. `tree` is an ENTRY_TREE or ENTRY_HEADERS, and `prefix` is absolute.
void headers_list(const InstallEntry *tree, const char *prefix, InstallEntries *files);
