// From the targets that are marked to all that is installed with them.
#pragma once

#include "rules/package/plan.h"
#include "rules/resolve/resolved.h"

InstallPlan install_contents(const Resolved *resolved);
