// The prebuilt shared libraries of a project, with those that they load in turn.
#pragma once

#include "rules/package/plan.h"

// Adds the files and links for each ENTRY_LIBRARY of `entries`. The working folder is the project's root.
// Fails if one of them would not find another in the prefix.
bool prebuilt_list(InstallEntries entries, InstallEntries *files);
