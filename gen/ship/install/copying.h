// Carrying a plan out. All is written under hidden names first, so a failure leaves the old files as they
// were.
#pragma once

#include "rules/package/plan.h"

typedef struct {
    StrList written, unchanged; // absolute
} Installed;

// `prefix` is absolute.
bool install_entries(InstallEntries entries, const char *prefix, Installed *result);
