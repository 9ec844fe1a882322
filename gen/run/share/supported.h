// The tools and flags with which shared runs have been compared with cold ones. tests/sharing/run does that.
#pragma once

#include "run/share/share.h"

enum { OLDEST_GCC = 11, NEWEST_GCC = 15 };

// NULL if the tool may share; else why not.
const char *sharing_obstacle(const SharedTool *tool);
