// The prebuilt shared libraries of a project, with those that they load in turn.
#pragma once

#include "rules/package/plan.h"

// Adds the files and links for each ENTRY_LIBRARY of `entries`. The working folder is the project's root.
void prebuilt_list(InstallEntries entries, InstallEntries *files);
